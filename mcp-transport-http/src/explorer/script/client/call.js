/** A call from its first request to its result, through any questions, and through a task if it must be one. */

import { asText } from "../json.js";
import { Refusal } from "./http.js";

/** @import { Connection } from "./connection.js" */
/** @import { Recorder } from "./http.js" */
/** @import { Invocation } from "./request.js" */

const TASKS = "io.modelcontextprotocol/tasks";

/**
 * @typedef {object} Observer
 * @property {Recorder} recorder
 * @property {(news: News) => void} progress
 * @property {(news: News) => void} log
 * @property {(question: News, withdrawn: AbortSignal) => Promise<Answer>} ask
 */

export class Call {
  #cancellation = new AbortController();
  /** The open questions that came on a stream, by request id. @type {Map<string, AbortController>} */
  #questions = new Map();
  /** @type {Fields | undefined} */
  #extensions;

  /**
   * @param {Connection} connection
   * @param {Observer} observer
   */
  constructor(connection, observer) {
    this.connection = connection;
    this.observer = observer;
  }

  cancel() {
    this.#cancellation.abort();
  }

  /** @param {Invocation} invocation */
  async run(invocation) {
    try {
      return await this.#rounds(invocation);
    } catch (error) {
      // A task sends no logs, so the extension is declared only to a tool that insists on it.
      if (!(error instanceof Refusal && error.error.data?.requiredCapabilities?.extensions?.[TASKS]))
        throw error;
      this.#extensions = { [TASKS]: {} };
      return await this.#rounds(invocation);
    } finally {
      for (const question of this.#questions.values()) question.abort();
    }
  }

  /** @param {Invocation} invocation */
  async #rounds({ method, params, inputSchema }) {
    const { signal } = this.#cancellation;
    const options = { ...this.#options(), signal, inputSchema, onMessage: this.#hear.bind(this) };
    let result = await this.connection.request(method, params, options);
    while (result.resultType === "input_required") {
      const round = { inputResponses: await this.#answers(result), requestState: result.requestState };
      signal.throwIfAborted();
      result = await this.connection.request(method, { ...params, ...round }, options);
    }
    return result.resultType === "task" ? this.#follow(result) : result;
  }

  #options() {
    return { recorder: this.observer.recorder, extensions: this.#extensions };
  }

  /** @param {Result} result */
  async #answers({ inputRequests = {} }) {
    const answers = Object.entries(inputRequests).map(async ([name, { params = {} }]) => [
      name,
      await this.observer.ask(params, this.#cancellation.signal),
    ]);
    return Object.fromEntries(await Promise.all(answers));
  }

  /** @param {Result} task */
  async #follow(task) {
    const { signal } = this.#cancellation;
    /** @type {(method: string, params?: Fields) => Promise<Result>} */
    const request = (method, params) =>
      this.connection.request(method, { taskId: task.taskId, ...params }, this.#options());
    while (task.status === "working" || task.status === "input_required") {
      this.observer.progress({ message: task.statusMessage ?? "Running as a task" });
      const inputResponses = task.inputRequests && (await this.#answers(task));
      if (!inputResponses) await new Promise((resolve) => setTimeout(resolve, task.pollIntervalMs ?? 1000));
      if (signal.aborted) await request("tasks/cancel");
      signal.throwIfAborted();
      if (inputResponses) await request("tasks/update", { inputResponses });
      task = await request("tasks/get");
    }
    if (task.result) return task.result;
    throw new Refusal(task.error ?? { message: `The task is ${task.status}.` });
  }

  /** @param {Message} message */
  #hear({ id, method, params = {} }) {
    if (method === "notifications/progress") this.observer.progress(params);
    if (method === "notifications/message") this.observer.log(params);
    if (method === "notifications/cancelled") this.#questions.get(asText(params.requestId))?.abort();
    if (method === "elicitation/create") {
      this.#reply(id, params).catch((error) => {
        this.observer.log({ level: "error", data: `The answer was not delivered: ${error.message}` });
      });
    }
  }

  /**
   * Before 2026-07-28 a question is a request on the call's stream, and its answer a POST of its own.
   * @param {unknown} id
   * @param {News} question
   */
  async #reply(id, question) {
    const withdrawal = new AbortController();
    this.#questions.set(asText(id), withdrawal);
    const result = await this.observer.ask(question, withdrawal.signal);
    if (!withdrawal.signal.aborted) await this.connection.tell({ id, result }, this.observer.recorder);
  }
}
