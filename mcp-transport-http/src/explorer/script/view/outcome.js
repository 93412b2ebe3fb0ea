/** The pane in which a call unfolds. */

import { Call } from "../client/call.js";
import { focusFirstControl, h } from "../dom.js";
import { asText, byteSize, formatBytes } from "../json.js";
import { resultView } from "./content.js";
import { failureView } from "./failure.js";
import { questionView } from "./question.js";
import { curlLine, TOKEN_VARIABLE, transcriptView } from "./transcript.js";
import { badge, codeBlock, tabs } from "./widgets.js";

/** @import { Connection } from "../client/connection.js" */
/** @import { Post } from "../client/http.js" */
/** @import { Invocation } from "../client/request.js" */

export class Outcome {
  #result = h("div", "stack", h("p", "empty", "The result will appear here."));
  #messages = h("div", {}, h("p", "empty", "Nothing has been sent yet."));
  #curl = h("div", "stack", h("p", "empty", "Send the request to get it as a command."));
  #status = h("div", { className: "status", role: "status" });
  #progress = h("div", "progress");
  #log = h("div", { className: "log", role: "log" });
  #tabs = tabs("Outcome", { Result: this.#result, Messages: this.#messages, curl: this.#curl });
  /** @type {Call | undefined} */
  #call;
  element = this.#tabs.element;

  constructor() {
    this.#tabs.head.append(this.#status);
  }

  cancel() {
    this.#call?.cancel();
  }

  /**
   * @param {Connection} connection
   * @param {Invocation} invocation
   */
  async run(connection, invocation) {
    for (const part of [this.#progress, this.#log, this.#curl]) part.replaceChildren();
    this.#result.replaceChildren(this.#progress, this.#log);
    this.#status.replaceChildren(badge("Running"));
    this.#call = new Call(connection, {
      recorder: this.#newRecorder(),
      progress: (news) => this.#showProgress(news),
      log: ({ level = "", data }) => this.#note(level, asText(data)),
      ask: (question, withdrawn) => this.#ask(question, withdrawn),
    });
    const started = performance.now();
    try {
      const result = await this.#call.run(invocation);
      const figures = `${Math.round(performance.now() - started)} ms · ${formatBytes(byteSize(result))}`;
      this.#status.replaceChildren(
        figures,
        result.isError ? badge("Tool error", "bad") : badge("Done", "good"),
      );
      this.#result.append(resultView(result));
    } catch (error) {
      const cancelled = error instanceof DOMException && error.name === "AbortError";
      this.#status.replaceChildren(cancelled ? badge("Cancelled", "warn") : badge("Failed", "bad"));
      this.#result.append(
        cancelled ? h("p", "empty", "Cancelled. A write may still finish.") : failureView(error),
      );
    }
    this.#progress.replaceChildren();
  }

  #newRecorder() {
    const transcript = transcriptView();
    this.#messages.replaceChildren(transcript.element);
    /** @param {Post} post */
    const sent = (post) => {
      transcript.sent(post);
      if (this.#curl.hasChildNodes()) return;
      this.#curl.append(codeBlock(curlLine(post)));
      if (post.headers.Authorization)
        this.#curl.append(h("p", "help", `Set ${TOKEN_VARIABLE} to your token first.`));
    };
    return { ...transcript, sent };
  }

  /** @param {News} news */
  #showProgress({ progress, total, message = "" }) {
    const [done, all] = [asText(progress), asText(total)];
    const bar = h("progress", {
      ariaLabel: "Progress",
      ...(all && { max: Number(all), value: Number(done) }),
    });
    this.#progress.replaceChildren(
      h("span", {}, message),
      h("span", "size", all ? `${done} of ${all}` : done),
      bar,
    );
  }

  /**
   * @param {string} level
   * @param {string} text
   */
  #note(level, text) {
    const grave = ["error", "critical", "alert", "emergency"].includes(level);
    this.#log.append(badge(level, grave ? "bad" : level === "warning" ? "warn" : ""), h("span", {}, text));
  }

  /**
   * @param {News} question
   * @param {AbortSignal} withdrawn
   */
  async #ask(question, withdrawn) {
    const [{ element, answer }, focused] = [questionView(question, withdrawn), document.activeElement];
    this.#result.append(element);
    this.#status.replaceChildren(badge("Waiting for you", "warn"));
    this.#tabs.select(0);
    focusFirstControl(element);
    const given = await answer;
    if (element.contains(document.activeElement) && focused instanceof HTMLElement) focused.focus();
    element.remove();
    if (!withdrawn.aborted) this.#note(given.action, question.message ?? "");
    if (!withdrawn.aborted && !this.#result.querySelector("form"))
      this.#status.replaceChildren(badge("Running"));
    return given;
  }
}
