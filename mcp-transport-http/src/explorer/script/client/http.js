/** One POST to the endpoint, and the messages that come back. */

import { isObject, tryJson } from "../json.js";

/** The page is served by the endpoint itself, wherever that is mounted. */
export const ENDPOINT = location.origin + location.pathname + location.search;

/**
 * @typedef {{ headers: Record<string, string>, message: Fields }} Post
 *
 * @typedef {object} Recorder
 * @property {(post: Post) => void} sent
 * @property {(status: number, message: unknown) => void} received
 */

/** A JSON-RPC error, or an HTTP response that is no MCP at all. */
export class Refusal extends Error {
  /**
   * @param {RpcError} error
   * @param {Response} [response]
   */
  constructor(error, response) {
    super(error.message);
    this.error = error;
    this.status = response?.status ?? 200;
    this.challenge = response?.headers.get("www-authenticate") ?? undefined;
  }
}

/**
 * @param {Post} post
 * @param {Recorder} recorder
 * @param {{ signal?: AbortSignal, onMessage?: (message: Message) => void }} [options]
 * @returns {Promise<{ result?: Result, response: Response }>}
 */
export async function send(post, recorder, { signal, onMessage } = {}) {
  recorder.sent(post);
  const body = JSON.stringify(post.message);
  const response = await fetch(ENDPOINT, { method: "POST", headers: post.headers, body, signal });
  let result;
  for await (const text of payloads(response)) {
    const parsed = tryJson(text);
    recorder.received(response.status, parsed ?? text);
    /** @type {Message} */
    const message = isObject(parsed) && parsed.jsonrpc ? parsed : {};
    if (message.error) throw new Refusal(message.error, response);
    // The host's own middleware or a proxy may answer in any form.
    if (!response.ok) throw new Refusal({ message: text.trim() || response.statusText }, response);
    if (message.method) onMessage?.(message);
    else result = message.result;
  }
  return { result, response };
}

/**
 * The whole body, or the data of each event as it arrives.
 * @param {Response} response
 */
async function* payloads(response) {
  if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) {
    yield await response.text();
    return;
  }
  /** @type {string[]} */
  let data = [];
  for await (const line of streamLines(response.body.pipeThrough(new TextDecoderStream()))) {
    if (line.startsWith("data:")) data.push(line.slice("data:".length));
    if (line === "" && data.length > 0) {
      yield data.join("\n");
      data = [];
    }
  }
}

/** @param {ReadableStream<string>} stream */
async function* streamLines(stream) {
  const reader = stream.getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) yield line.replace(/\r$/, "");
  }
}
