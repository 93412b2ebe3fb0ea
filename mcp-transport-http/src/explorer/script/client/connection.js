/** One caller's connection: the revision that was agreed, and requests in its shape. */

import { mirroredHeaders } from "./headers.js";
import { ENDPOINT, Refusal, send } from "./http.js";

/** @import { Recorder } from "./http.js" */

const STATELESS = "2026-07-28";
const NEWEST_HANDSHAKE = "2025-11-25";
const UNSUPPORTED_REVISION = -32022;
const CLIENT_INFO = { name: "inlay-explorer", version: "1" };
const CAPABILITIES = { elicitation: { form: {}, url: {} } };

/**
 * @typedef {object} RequestOptions
 * @property {Recorder} [recorder]
 * @property {AbortSignal} [signal]
 * @property {(message: Message) => void} [onMessage] Asks for progress and logs, and gets them.
 * @property {Schema} [inputSchema]
 * @property {Fields} [extensions]
 */

export class Connection {
  revision = STATELESS;
  /** @type {Introduction} */
  introduction = {};
  #session = "";
  #lastId = 0;

  /**
   * @param {string} authorization Empty for none.
   * @param {Recorder} recorder Gets the messages that belong to no call.
   */
  constructor(authorization, recorder) {
    this.authorization = authorization;
    this.recorder = recorder;
  }

  get server() {
    return this.introduction.serverInfo ?? this.introduction._meta?.["io.modelcontextprotocol/serverInfo"];
  }

  async open() {
    try {
      this.introduction = await this.request("server/discover");
    } catch (error) {
      if (!(error instanceof Refusal && error.error.code === UNSUPPORTED_REVISION)) throw error;
      await this.#shakeHands();
    }
  }

  async #shakeHands() {
    this.revision = "";
    const offer = { protocolVersion: NEWEST_HANDSHAKE, capabilities: CAPABILITIES, clientInfo: CLIENT_INFO };
    this.introduction = await this.request("initialize", offer);
    this.revision = this.introduction.protocolVersion ?? NEWEST_HANDSHAKE;
    await this.tell({ method: "notifications/initialized" });
    if (this.introduction.capabilities?.logging) await this.request("logging/setLevel", { level: "debug" });
  }

  /** Frees the session, if the server keeps one. If this fails, it expires. */
  close() {
    if (this.#session) fetch(ENDPOINT, { method: "DELETE", headers: this.#headers() }).catch(() => {});
  }

  /**
   * @param {string} method
   * @param {Fields} params
   * @param {RequestOptions} options
   * @returns {Promise<Result>}
   */
  async request(method, params = {}, options = {}) {
    const { recorder = this.recorder, signal, onMessage, inputSchema, extensions } = options;
    const id = ++this.#lastId;
    const stateless = this.revision === STATELESS;
    const _meta = {
      ...(onMessage && { progressToken: id }),
      ...(stateless && {
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
        "io.modelcontextprotocol/clientCapabilities": { ...CAPABILITIES, extensions },
        "io.modelcontextprotocol/logLevel": onMessage && "debug",
      }),
    };
    const headers = { ...this.#headers(), ...(stateless && mirroredHeaders(method, params, inputSchema)) };
    const message = { jsonrpc: "2.0", id, method, params: { ...params, _meta } };
    try {
      const { result, response } = await send({ headers, message }, recorder, { signal, onMessage });
      this.#session = response.headers.get("mcp-session-id") ?? this.#session;
      if (!result) throw new Error("The response ended without an MCP result.");
      return result;
    } catch (error) {
      // Before 2026-07-28, hanging up is not a cancellation.
      if (signal?.aborted && !stateless) {
        await this.tell({ method: "notifications/cancelled", params: { requestId: id } }, recorder);
      }
      throw error;
    }
  }

  /**
   * Sends a notification, or an answer to the server's request.
   * @param {Fields} message
   */
  async tell(message, recorder = this.recorder) {
    await send({ headers: this.#headers(), message: { jsonrpc: "2.0", ...message } }, recorder);
  }

  /** @returns {Record<string, string>} */
  #headers() {
    return {
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      ...(this.authorization && { Authorization: this.authorization }),
      ...(this.revision && { "MCP-Protocol-Version": this.revision }),
      ...(this.#session && { "Mcp-Session-Id": this.#session }),
    };
  }
}
