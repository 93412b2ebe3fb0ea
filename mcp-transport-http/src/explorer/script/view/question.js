/** A question from the server: a form to fill in, or a page to open. */

import { button, h } from "../dom.js";
import { recordField } from "../form/compound.js";

/**
 * @param {News} question
 * @param {AbortSignal} withdrawn
 * @returns {{ element: HTMLElement, answer: Promise<Answer> }}
 */
export function questionView({ message = "", url, requestedSchema: root = {} }, withdrawn) {
  /** @type {PromiseWithResolvers<Answer>} */
  const { promise: answer, resolve } = Promise.withResolvers();
  const defaults = Object.entries(root.properties ?? {}).map(([name, field]) => [name, field.default]);
  const slot = { name: "Answer", root, required: true, value: Object.fromEntries(defaults) };
  const field = url === undefined ? recordField(root, slot) : { element: outsideLink(url), read() {} };
  const actions = h(
    "div",
    "actions",
    h("button", "primary", "Accept"),
    button("Decline", () => resolve({ action: "decline" })),
    button("Dismiss", () => resolve({ action: "cancel" }), "quiet"),
  );
  const heading = h("h2", {}, "The server asks");
  const element = h(
    "form",
    { className: "question", ariaLabel: "Question" },
    heading,
    h("p", "prose", message),
  );
  element.append(field.element, actions);
  element.onsubmit = (event) => {
    event.preventDefault();
    resolve({ action: "accept", content: field.read() });
  };
  withdrawn.addEventListener("abort", () => resolve({ action: "cancel" }));
  return { element, answer };
}

/**
 * The whole address is shown, and only a web address is a link.
 * @param {string} url
 */
function outsideLink(url) {
  const address = URL.parse(url);
  if (address?.protocol !== "https:" && address?.protocol !== "http:") return h("code", {}, url);
  return h("a", { href: address.href, target: "_blank", rel: "noopener noreferrer" }, address.href);
}
