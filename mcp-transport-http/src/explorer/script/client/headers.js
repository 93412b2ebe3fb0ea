/** The headers that carry credentials, and those that repeat parts of the body under 2026-07-28. */

import { asText, member } from "../json.js";

/**
 * The `Authorization` value for a token as people paste it: bare, with its scheme, or as the whole header.
 * @param {string} pasted
 */
export function authorizationOf(pasted) {
  const token = pasted.trim().replace(/^authorization:\s*/i, "");
  if (/[^ -~]/.test(token)) throw new Error("The token has a character that no HTTP header can carry.");
  return token === "" || /^(bearer|basic) /i.test(token) ? token : `Bearer ${token}`;
}

/**
 * @param {string} method
 * @param {Fields} params
 * @param {Schema} [inputSchema]
 * @returns {Record<string, string>}
 */
export function mirroredHeaders(method, params, inputSchema = {}) {
  const name = params.name ?? params.uri ?? params.taskId;
  return {
    "Mcp-Method": method,
    ...(name !== undefined && { "Mcp-Name": headerValue(name) }),
    ...Object.fromEntries(mirroredArguments(inputSchema, params.arguments)),
  };
}

/**
 * @param {Schema} schema
 * @param {unknown} value
 * @returns {[string, string][]}
 */
function mirroredArguments(schema, value) {
  if (value === undefined || value === null) return [];
  if (schema["x-mcp-header"]) return [[`Mcp-Param-${schema["x-mcp-header"]}`, headerValue(value)]];
  const properties = Object.entries(schema.properties ?? {});
  return properties.flatMap(([key, property]) => mirroredArguments(property, member(value, key)));
}

/** @param {unknown} value */
function headerValue(value) {
  const text = asText(value);
  if (/^[!-~]([ -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text)) return text;
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(""))}?=`;
}
