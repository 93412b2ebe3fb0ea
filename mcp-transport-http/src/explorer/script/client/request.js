/** What each kind of item takes, as a schema, and the request that its arguments make. */

import { asText, member } from "../json.js";

/** @import { Item } from "./catalog.js" */

/** @typedef {{ method: string, params: Fields, inputSchema?: Schema }} Invocation */

/** An expression of a URI template (RFC 6570): its operator and its variables. */
const EXPRESSION = /\{([+#./;?&]?)([^}]*)\}/g;

/**
 * @param {Item} item
 * @returns {Schema}
 */
export function argumentSchema({ definition }) {
  const listed = definition.arguments ?? templateArguments(definition.uriTemplate ?? "");
  return (
    definition.inputSchema ?? {
      type: "object",
      properties: Object.fromEntries(
        listed.map(({ name, required, ...text }) => [name, { type: "string", ...text }]),
      ),
      required: listed.filter(({ required }) => required).map(({ name }) => name),
    }
  );
}

/**
 * @param {Item} item
 * @param {unknown} values
 * @returns {Invocation}
 */
export function invocationOf({ kind, key, definition: { inputSchema } }, values) {
  if (kind === "tools")
    return { method: "tools/call", params: { name: key, arguments: values }, inputSchema };
  if (kind === "prompts") return { method: "prompts/get", params: { name: key, arguments: values } };
  return { method: "resources/read", params: { uri: kind === "resources" ? key : expand(key, values) } };
}

/** @param {string} template */
function templateArguments(template) {
  return [...template.matchAll(EXPRESSION)].flatMap(([, operator, variables = ""]) =>
    variableNames(variables).map((name) => ({ name, required: operator === "" || operator === "+" })),
  );
}

/** @param {string} variables */
function variableNames(variables) {
  return variables.split(",").map((variable) => variable.replace(/\*$/, ""));
}

/**
 * @param {string} template
 * @param {unknown} values
 */
function expand(template, values) {
  return template.replace(
    EXPRESSION,
    (_, /** @type {string} */ operator, /** @type {string} */ variables) => {
      const keepsReserved = operator === "+" || operator === "#";
      const parts = variableNames(variables).flatMap((name) => {
        const value = member(values, name);
        if (value === undefined) return [];
        const encoded = asText(value).replace(keepsReserved ? /%(?![\da-f]{2})|[^%]+/gi : /.+/gs, (text) =>
          keepsReserved ? encodeURI(text) : encodeURIComponent(text),
        );
        return /[;?&]/.test(operator) ? `${name}=${encoded}` : encoded;
      });
      const separator = operator === "?" ? "&" : keepsReserved || !operator ? "," : operator;
      return parts.length > 0 ? operator.replace("+", "") + parts.join(separator) : "";
    },
  );
}
