/** The configuration that adds this endpoint to each of the common clients. It never holds the token. */

import { ENDPOINT } from "../client/http.js";
import { h } from "../dom.js";
import { authorizationLine, schemeOf, shellWord, TOKEN_VARIABLE } from "./transcript.js";
import { codeBlock, jsonBlock, prose, tabs } from "./widgets.js";

/**
 * @param {string} serverName
 * @param {string} authorization Empty for none.
 */
export function clientSetups(serverName, authorization) {
  // It goes into commands and TOML keys as it is.
  const name = serverName.replace(/[^\w-]+/g, "-").replace(/^-+|-+$/g, "") || "server";
  const scheme = authorization ? schemeOf(authorization) : undefined;
  const fromVariable = scheme && `Set \`${TOKEN_VARIABLE}\` to your token first.`;
  const header = scheme ? ` \\\n  --header "${authorizationLine(authorization)}"` : "";
  const command = (/** @type {string} */ program) =>
    codeBlock(`${program} mcp add --transport http ${name} ${shellWord(ENDPOINT)}${header}`);
  const headers = (/** @type {string} */ source) => scheme && { Authorization: `${scheme} \${${source}}` };

  const vsCode = {
    inputs: scheme && [{ type: "promptString", id: `${name}-token`, description: "Token", password: true }],
    servers: { [name]: { type: "http", url: ENDPOINT, headers: headers(`input:${name}-token`) } },
  };
  const cursor = { mcpServers: { [name]: { url: ENDPOINT, headers: headers(`env:${TOKEN_VARIABLE}`) } } };
  return tabs("Clients", {
    "Claude Code": setup("Run this in your project.", command("claude"), fromVariable),
    "Claude Desktop": setup(
      "Add this to `claude_desktop_config.json`. It needs Node, for the `mcp-remote` bridge.",
      jsonBlock({ mcpServers: { [name]: bridge(scheme) } }),
      scheme && "Put your token in place of `YOUR_TOKEN`.",
    ),
    "VS Code": setup(
      "Add this to `.vscode/mcp.json`.",
      jsonBlock(vsCode),
      scheme && "It asks for your token.",
    ),
    Cursor: setup("Add this to `.cursor/mcp.json`.", jsonBlock(cursor), fromVariable),
    Codex: setup(
      "Add this to `~/.codex/config.toml`.",
      codeBlock(codexTable(name, scheme)),
      scheme === "Basic"
        ? `Set \`${TOKEN_VARIABLE}\` to \`Basic\`, a space and your token first.`
        : fromVariable,
    ),
    "Gemini CLI": setup("Run this in your project.", command("gemini"), fromVariable),
  }).element;
}

/** @param {string} [scheme] */
function bridge(scheme) {
  const args = ["-y", "mcp-remote", ENDPOINT];
  if (location.protocol === "http:") args.push("--allow-http");
  // On Windows a space in an argument would split it, so the value comes from the environment.
  if (scheme) args.push("--header", `Authorization:\${AUTH_HEADER}`);
  return { command: "npx", args, env: scheme && { AUTH_HEADER: `${scheme} YOUR_TOKEN` } };
}

/**
 * @param {string} name
 * @param {string} [scheme]
 */
function codexTable(name, scheme) {
  const lines = [`[mcp_servers.${name}]`, `url = ${JSON.stringify(ENDPOINT)}`];
  if (scheme === "Bearer") lines.push(`bearer_token_env_var = "${TOKEN_VARIABLE}"`);
  if (scheme === "Basic") lines.push(`env_http_headers = { Authorization = "${TOKEN_VARIABLE}" }`);
  return lines.join("\n");
}

/**
 * @param {string} where
 * @param {HTMLElement} code
 * @param {string} [token]
 */
function setup(where, code, token = "") {
  return h("div", "stack", h("p", "help", prose(`${where} ${token}`)), code);
}
