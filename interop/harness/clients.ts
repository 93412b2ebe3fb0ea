/** The official TypeScript clients, one for each era, behind one way to connect. */

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export type ToolClient = Client | ClientV1;

export interface Connection {
  readonly client: ToolClient;
  /** The revision that the client and the server settled on. */
  readonly revision: string | undefined;
}

export interface ClientUnderTest {
  readonly label: string;
  /** The revision that it should settle on. */
  readonly revision: string;
  connect(url: URL, token?: string): Promise<Connection>;
}

export const IDENTITY = { name: "inlay-interop", version: "1.0.0" };

export function bearer(token?: string): { requestInit?: RequestInit } {
  return token ? { requestInit: { headers: { Authorization: `Bearer ${token}` } } } : {};
}

export const CLIENTS: readonly ClientUnderTest[] = [
  {
    label: "@modelcontextprotocol/client",
    revision: "2026-07-28",
    async connect(url, token) {
      const client = new Client(IDENTITY, { versionNegotiation: { mode: "auto" } });
      await client.connect(new StreamableHTTPClientTransport(url, bearer(token)));
      return { client, revision: client.getNegotiatedProtocolVersion() };
    },
  },
  {
    label: "@modelcontextprotocol/sdk",
    revision: "2025-11-25",
    async connect(url, token) {
      const client = new ClientV1(IDENTITY);
      const transport = new TransportV1(url, bearer(token));
      await client.connect(transport);
      return { client, revision: transport.protocolVersion };
    },
  },
];
