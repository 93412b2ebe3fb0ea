/** The raw messages, and a request as a shell command. */

import { ENDPOINT } from "../client/http.js";
import { h } from "../dom.js";
import { asText, byteSize, formatBytes, member } from "../json.js";
import { codeBlock, disclosure, jsonBlock } from "./widgets.js";

/** @import { Post, Recorder } from "../client/http.js" */

/** Stands for the token in all that is shown, so that it can be copied or shared. */
export const TOKEN_VARIABLE = "MCP_TOKEN";

/** @returns {Recorder & { element: HTMLElement }} */
export function transcriptView() {
  const element = h("div", "transcript");

  /**
   * @param {string} direction
   * @param {unknown} message
   * @param {string} [head]
   */
  function add(direction, message, head) {
    const kind = member(message, "method") ?? ["result", "error"].find((key) => member(message, key));
    const size = message === "" ? "" : formatBytes(byteSize(message));
    const summary = [
      h("span", "direction", direction),
      asText(kind ?? "no message"),
      h("span", "size", size),
    ];
    element.append(disclosure(summary, () => [...(head ? [codeBlock(head)] : []), jsonBlock(message)]));
  }

  return {
    element,
    sent: ({ headers, message }) => add("→ POST", message, headerLines(headers).join("\n")),
    received: (status, message) => add(`← ${status}`, message),
  };
}

/** @param {Post["headers"]} headers */
function headerLines(headers) {
  return Object.entries(headers).map(([name, value]) =>
    name === "Authorization" ? authorizationLine(value) : `${name}: ${value}`,
  );
}

/** @param {string} authorization */
export function authorizationLine(authorization) {
  return `Authorization: ${schemeOf(authorization)} $${TOKEN_VARIABLE}`;
}

/** @param {string} authorization */
export function schemeOf(authorization) {
  return /^basic /i.test(authorization) ? "Basic" : "Bearer";
}

/**
 * One word for a POSIX shell, in which nothing is expanded.
 * @param {string} text
 */
export function shellWord(text) {
  return /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {Post} post */
export function curlLine({ headers: { Authorization, ...headers }, message }) {
  return [
    `curl --no-buffer --globoff ${shellWord(ENDPOINT)}`,
    ...(Authorization ? [`-H "${authorizationLine(Authorization)}"`] : []),
    ...headerLines(headers).map((line) => `-H ${shellWord(line)}`),
    `-d ${shellWord(JSON.stringify(message))}`,
  ].join(" \\\n  ");
}
