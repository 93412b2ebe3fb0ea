/** What went wrong, and what to do about it. */

import { ENDPOINT, Refusal } from "../client/http.js";
import { h } from "../dom.js";
import { codeBlock, jsonBlock, prose } from "./widgets.js";

/** @import { Child } from "../dom.js" */

/** @param {unknown} failure */
export function failureView(failure) {
  if (!(failure instanceof Refusal)) {
    // This is all that `fetch` tells of a network failure.
    const title = failure instanceof TypeError ? "The server cannot be reached" : "The request failed";
    return notice(title, failure instanceof Error ? failure.message : String(failure));
  }
  const { status, message, challenge, error } = failure;
  if (status === 403 && message.includes("allow_origins")) return originNotice();
  const demand = challenge && codeBlock(`WWW-Authenticate: ${challenge}`);
  if (status === 401) {
    const advice = h("p", {}, "Put a valid token in the field at the top of the page, and connect.");
    return notice("Not signed in", message, advice, demand);
  }
  const title = [error.code && `Error ${error.code}`, status !== 200 && `HTTP ${status}`].filter(Boolean);
  const lost = error.data?.code === "MCP_SESSION_NOT_FOUND" && h("p", {}, "Connect again for a new session.");
  return notice(title.join(" · ") || "Error", message, lost, demand, error.data && jsonBlock(error.data));
}

function originNotice() {
  const [url, origin] = [ENDPOINT.replace(/\?.*/, ""), location.origin].map((text) => JSON.stringify(text));
  return notice(
    "The server refuses this page's origin",
    `A browser sends \`Origin: ${location.origin}\` with each call, and the server takes only origins that it ` +
      "knows, which stops DNS rebinding. Clients outside a browser are not affected.",
    h("p", {}, "If this is the server's own address, tell it so:"),
    codeBlock(`Server::builder(name, version)\n    .public_url(${url})`),
    h("p", {}, "Or allow the origin:"),
    codeBlock(`McpHttp::builder(server)\n    .allow_origins([${origin}])`),
  );
}

/**
 * @param {string} title
 * @param {string} message
 * @param {Child[]} more
 */
function notice(title, message, ...more) {
  return h(
    "div",
    { className: "notice", role: "alert" },
    h("h2", {}, title),
    h("p", "prose", prose(message)),
    more,
  );
}
