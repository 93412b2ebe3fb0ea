/** An item's arguments, as a form or as JSON. */

import { button, h } from "../dom.js";
import { isObject, member } from "../json.js";
import { fieldFor, jsonField } from "./field.js";
import { isRecord, resolveSchema } from "./schema.js";

/**
 * @param {Schema} root
 * @param {unknown} initial
 * @returns {{ element: HTMLElement, read: () => unknown }} `read` shows why, if it gives `undefined`.
 */
export function argumentEditor(root, initial) {
  const schema = resolveSchema(root, root);
  const slot = (/** @type {unknown} */ value) => ({ name: "Arguments", root, required: true, value });
  const problem = h("p", { className: "problem", role: "alert" });
  const asForm = button("Form", () => change(false));
  const asJson = button("JSON", () => change(true));
  asForm.disabled = !isRecord(schema);
  const body = h("div", "pane-body");
  let field = jsonField(slot(initial ?? {}));

  function read() {
    try {
      problem.textContent = "";
      return field.read() ?? {};
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
      return undefined;
    }
  }

  /** @param {boolean} toJson */
  function change(toJson) {
    const value = read();
    if (value === undefined) return;
    const form = toJson ? undefined : fieldFor(schema, slot(value));
    const fits = form !== undefined && includesAll(form.read(), value);
    if (form && !fits) problem.textContent = "The form cannot hold all of this, so it stays as JSON.";
    field = fits ? form : jsonField(slot(value));
    asForm.ariaPressed = String(fits);
    asJson.ariaPressed = String(!fits);
    body.replaceChildren(field.element, problem);
  }

  change(asForm.disabled);
  const head = h("div", "pane-head", h("h2", {}, "Arguments"), h("div", "switch", asForm, asJson));
  return { element: h("div", {}, head, body), read };
}

/**
 * Whether nothing of `part` is missing from `whole` or different in it.
 * @param {unknown} whole
 * @param {unknown} part
 * @returns {boolean}
 */
function includesAll(whole, part) {
  if (Array.isArray(part))
    return Array.isArray(whole) && part.every((item, at) => includesAll(whole[at], item));
  if (!isObject(part)) return JSON.stringify(whole) === JSON.stringify(part);
  return (
    isObject(whole) && Object.entries(part).every(([key, value]) => includesAll(member(whole, key), value))
  );
}
