/** The result of a tool, a resource or a prompt. */

import { fragmentOf } from "../client/catalog.js";
import { h } from "../dom.js";
import { formatBytes, isObject, pretty, tryJson } from "../json.js";
import { codeBlock, jsonBlock, prose } from "./widgets.js";

/** @import { Child } from "../dom.js" */

/** @param {Result} result */
export function resultView({ content = [], structuredContent, contents = [], messages = [] }) {
  const structured = structuredContent === undefined ? undefined : pretty(structuredContent);
  const copy = structured && content.find(({ text }) => text && pretty(tryJson(text)) === structured);
  const figures = [
    ...content.filter((block) => block !== copy).map((block) => blockView(block)),
    ...(structured
      ? [figure(["structured content", copy && "also sent as text"], jsonBlock(structuredContent))]
      : []),
    ...contents.map((resource) => resourceView(resource)),
    ...messages.map((message) => blockView(message.content, message.role)),
  ];
  return h("div", "stack", figures, figures.length === 0 && h("p", "empty", "The result has no content."));
}

/**
 * @param {Block} block
 * @param {string} [role]
 */
function blockView(block, role) {
  const { type, mimeType, uri = "" } = block;
  switch (type) {
    case "text":
      return figure([role, type], textView(block.text ?? ""));
    case "image":
    case "audio":
      return figure([role, type, mimeType], binaryView(block.data ?? "", mimeType));
    case "resource":
      return resourceView(block.resource ?? {}, role);
    case "resource_link": {
      const link = h("a", { href: fragmentOf({ kind: "resources", key: uri }) }, uri);
      const about = block.description && h("p", "help", prose(block.description));
      return figure([role, "link", block.name, mimeType], link, about);
    }
    default:
      return figure([role, type], jsonBlock(block));
  }
}

/**
 * @param {ResourceContents} resource
 * @param {string} [role]
 */
function resourceView({ uri, mimeType, text, blob = "" }, role) {
  return figure([role, uri, mimeType], text === undefined ? binaryView(blob, mimeType) : textView(text));
}

/** @param {string} text */
function textView(text) {
  const value = tryJson(text);
  return isObject(value) || Array.isArray(value) ? jsonBlock(value) : codeBlock(text);
}

/**
 * Images and sound are played, where no script can run. Anything else can only be saved.
 * @param {string} base64
 */
function binaryView(base64, mimeType = "") {
  const [playable, medium] = mimeType.match(/^(image|audio)\/[\w.+-]+/) ?? [];
  const src = `data:${playable ?? "application/octet-stream"};base64,${base64}`;
  if (medium === "image") return h("img", { src, alt: "The image that the server sent" });
  if (medium === "audio") return h("audio", { src, controls: true });
  const bytes = Math.floor((base64.replace(/=+$/, "").length * 3) / 4);
  return h("a", { href: src, download: "resource" }, `Save ${formatBytes(bytes)}`);
}

/**
 * @param {(string | undefined)[]} caption
 * @param {Child[]} children
 */
function figure(caption, ...children) {
  return h("figure", {}, h("figcaption", {}, caption.filter(Boolean).join(" · ")), children);
}
