/** The parts of MCP and JSON Schema that the explorer reads. Only the type checker sees this file. */

/** A number whose spelling JavaScript would change, such as a 64-bit id, stays as it was written. */
type Numeral = number | { rawJSON: string };

interface JSON {
  rawJSON(text: string): Numeral;
  isRawJSON(value: unknown): boolean;
  parse(
    text: string,
    reviver: (key: string, value: unknown, context: { source?: string }) => unknown,
  ): unknown;
}

type Fields = Record<string, unknown>;

interface Schema {
  $ref?: string;
  type?: string | string[];
  title?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  enumNames?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  prefixItems?: Schema[];
  format?: string;
  pattern?: string;
  minimum?: Numeral;
  maximum?: Numeral;
  minLength?: Numeral;
  maxLength?: Numeral;
  minItems?: Numeral;
  maxItems?: Numeral;
  "x-mcp-header"?: string;
}

type Kind = "tools" | "resources" | "resourceTemplates" | "prompts";

/** A tool, a resource, a resource template or a prompt. */
interface Definition {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: Schema;
  annotations?: Fields;
  uri?: string;
  uriTemplate?: string;
  mimeType?: string;
  arguments?: { name: string; title?: string; description?: string; required?: boolean }[];
}

interface ResourceContents {
  uri?: string;
  mimeType?: string;
  text?: string;
  blob?: string;
}

interface Block extends ResourceContents {
  type: string;
  data?: string;
  name?: string;
  description?: string;
  resource?: ResourceContents;
}

/** The parameters of whatever the server may send unasked: a question, progress or a log message. */
interface News {
  message?: string;
  url?: string;
  requestedSchema?: Schema;
  requestId?: unknown;
  progress?: Numeral;
  total?: Numeral;
  level?: string;
  data?: unknown;
}

interface ServerInfo {
  name: string;
  title?: string;
  version?: string;
}

interface Introduction {
  protocolVersion?: string;
  capabilities?: Fields;
  instructions?: string;
  serverInfo?: ServerInfo;
  _meta?: { "io.modelcontextprotocol/serverInfo"?: ServerInfo };
}

interface Task {
  taskId?: string;
  status?: string;
  statusMessage?: string;
  pollIntervalMs?: number;
  result?: Result;
  error?: RpcError;
}

/** The result of any method. */
interface Result extends Introduction, Task, Partial<Record<Kind, Definition[]>> {
  resultType?: string;
  nextCursor?: string;
  inputRequests?: Record<string, { method: string; params?: News }>;
  requestState?: string;
  isError?: boolean;
  content?: Block[];
  structuredContent?: unknown;
  contents?: ResourceContents[];
  messages?: { role: string; content: Block }[];
}

interface RpcError {
  code?: number;
  message: string;
  data?: { code?: string; requiredCapabilities?: { extensions?: Fields } };
}

interface Message {
  id?: unknown;
  method?: string;
  params?: News;
  result?: Result;
  error?: RpcError;
}

interface Answer {
  action: "accept" | "decline" | "cancel";
  content?: unknown;
}
