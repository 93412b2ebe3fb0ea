/** The page of one tool, resource, template or prompt. */

import { argumentSchema, invocationOf } from "../client/request.js";
import { button, h } from "../dom.js";
import { argumentEditor } from "../form/editor.js";
import { Outcome } from "./outcome.js";
import { badge, disclosure, jsonBlock, prose } from "./widgets.js";

/** @import { Item } from "../client/catalog.js" */
/** @import { Connection } from "../client/connection.js" */

/** @typedef {{ element: HTMLElement, read: () => unknown, cancel: () => void }} ItemPage */

const WORDING = {
  tools: { noun: "Tool", verb: "Call" },
  resources: { noun: "Resource", verb: "Read" },
  resourceTemplates: { noun: "Resource template", verb: "Read" },
  prompts: { noun: "Prompt", verb: "Get" },
};

/**
 * @param {Connection} connection
 * @param {Item} item
 * @param {unknown} draft The arguments to start with.
 * @returns {ItemPage}
 */
export function itemPage(connection, item, draft) {
  const writes = item.kind === "tools" && item.definition.annotations?.readOnlyHint !== true;
  const editor = argumentEditor(argumentSchema(item), draft);
  const outcome = new Outcome();
  const submit = h("button", "primary", WORDING[item.kind].verb);
  const cancel = button("Cancel", () => outcome.cancel());
  cancel.hidden = true;
  const shortcut = h("kbd", {}, "Ctrl Enter");
  const actions = h("div", "actions", submit, cancel, shortcut);
  const form = h(
    "form",
    { className: "pane", noValidate: true, ariaLabel: "Request" },
    editor.element,
    actions,
  );

  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const target = /** @type {Element} */ (event.target);
    const inLine = target.matches("input, textarea:not(.json)") && !event.shiftKey;
    const sends = event.ctrlKey || event.metaKey || (inLine && !writes);
    // A write is never sent by a stray Enter.
    if (sends || target.matches("input")) event.preventDefault();
    if (sends) form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    const values = editor.read();
    if (values === undefined || !cancel.hidden) return;
    // Unlike `disabled`, this keeps the keyboard's focus on the button.
    [submit.ariaDisabled, cancel.hidden] = ["true", false];
    await outcome.run(connection, invocationOf(item, values));
    if (document.activeElement === cancel) submit.focus();
    [submit.ariaDisabled, cancel.hidden] = [null, true];
    outcome.element.querySelector(".status")?.scrollIntoView({ block: "nearest" });
  };

  const size = h("span", "size", `${item.bytes.toLocaleString("en")} bytes`);
  const definition = item.bytes > 0 && disclosure(["Definition", size], () => [jsonBlock(item.definition)]);
  const request = h("div", "stack", form, definition && h("div", "pane", definition));
  const element = h("article", {}, itemHeader(item, writes), h("div", "columns", request, outcome.element));
  return { element, read: editor.read, cancel: () => outcome.cancel() };
}

/**
 * @param {Item} item
 * @param {boolean} writes
 */
function itemHeader({ kind, key, definition }, writes) {
  const { name, title, description, mimeType, annotations = {} } = definition;
  const badges = [
    kind === "tools" && (writes ? badge("writes", "warn") : badge("read-only", "good")),
    writes && annotations.destructiveHint !== false && badge("destructive", "bad"),
    writes && annotations.idempotentHint === true && badge("idempotent"),
    annotations.openWorldHint === true && badge("open world"),
    mimeType && badge(mimeType),
  ];
  return h(
    "header",
    "intro",
    h("p", "eyebrow", [WORDING[kind].noun, title ?? (key !== name && name)].filter(Boolean).join(" · ")),
    h("div", "title", h("h1", { className: "identifier", tabIndex: -1 }, key), badges),
    description && h("p", "prose", prose(description)),
  );
}
