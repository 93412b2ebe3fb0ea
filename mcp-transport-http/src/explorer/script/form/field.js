/**
 * The control for a schema, and those that hold a single value.
 *
 * Constraints are shown but not enforced: the server's refusal is what a model would get, and worth seeing.
 */

import { h } from "../dom.js";
import { asText, parseJson, pretty, tryJson } from "../json.js";
import { listField, recordField, unionField } from "./compound.js";
import { choicesOf, isRecord, resolveSchema } from "./schema.js";

/** @import { Choice } from "./schema.js" */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {() => unknown} read Gives `undefined` to leave the value out, and throws if it is not JSON.
 *
 * @typedef {object} Slot The place that a field fills.
 * @property {string} name
 * @property {Schema} root What references point into.
 * @property {boolean} required
 * @property {unknown} value What it starts with.
 */

/**
 * @param {Schema} schema Resolved.
 * @param {Slot} slot
 * @returns {Field}
 */
export function fieldFor(schema, slot) {
  const choices = choicesOf(schema);
  if (choices) return choiceField(choices, schema, slot);
  if (isRecord(schema)) return recordField(schema, slot);
  if (schema.anyOf && !schema.properties) return unionField(schema.anyOf, slot);
  if (schema.type === "string") return textField(schema, slot);
  if (schema.type === "integer" || schema.type === "number") return numberField(schema, slot);
  if (schema.type === "array" && schema.items && !schema.prefixItems) {
    const items = resolveSchema(schema.items, slot.root);
    const several = items.type !== "boolean" && choicesOf(items);
    return several ? checkboxField(several, slot) : listField(items, slot);
  }
  return jsonField(slot);
}

/** @param {Schema} schema */
function defaultHint(schema) {
  return schema.default === undefined ? "" : `${asText(schema.default)} (default)`;
}

/**
 * @param {Schema} schema
 * @param {Slot} slot
 * @returns {Field}
 */
function textField(schema, { name, required, value }) {
  // An `input` would drop the line breaks of what is pasted into it.
  const element = h("textarea", { rows: 1, ariaLabel: name, required, spellcheck: false });
  element.placeholder = defaultHint(schema);
  element.value = asText(value);
  return { element, read: () => element.value || (required || value === "" ? "" : undefined) };
}

/**
 * @param {Schema} schema
 * @param {Slot} slot
 * @returns {Field}
 */
function numberField(schema, { name, required, value }) {
  const element = h("input", { ariaLabel: name, required, autocomplete: "off", value: asText(value) });
  element.placeholder = defaultHint(schema);
  return { element, read: () => tryJson(element.value) ?? (element.value.trim() || undefined) };
}

/**
 * @param {Choice[]} choices
 * @param {Schema} schema
 * @param {Slot} slot
 * @returns {Field}
 */
function choiceField(choices, schema, { name, required, value }) {
  const options = choices.map(({ label }, index) => h("option", { value: String(index) }, label));
  const blank = h("option", { value: "" }, defaultHint(schema) || (required ? "Choose…" : "Not set"));
  const element = h("select", { ariaLabel: name, required }, blank, options);
  const chosen = choices.findIndex((choice) => JSON.stringify(choice.value) === JSON.stringify(value));
  element.selectedIndex = required && choices.length === 1 ? 1 : chosen + 1;
  return { element, read: () => choices[element.selectedIndex - 1]?.value };
}

/**
 * @param {Choice[]} choices
 * @param {Slot} slot
 * @returns {Field}
 */
function checkboxField(choices, { name, required, value }) {
  const initial = Array.isArray(value) ? value : undefined;
  const boxes = choices.map((choice) =>
    h("input", { type: "checkbox", checked: initial?.includes(choice.value) }),
  );
  const labels = choices.map(({ label }, index) => h("label", {}, boxes[index], label));
  return {
    element: h("div", { className: "checkboxes", role: "group", ariaLabel: name }, labels),
    read() {
      const checked = choices.filter((_, index) => boxes[index]?.checked).map((choice) => choice.value);
      return checked.length > 0 || required || initial ? checked : undefined;
    },
  };
}

/**
 * For whatever no other control can hold.
 * @param {Slot} slot
 * @returns {Field}
 */
export function jsonField({ name, value }) {
  const element = h("textarea", {
    className: "json",
    ariaLabel: name,
    placeholder: "JSON",
    spellcheck: false,
  });
  element.value = pretty(value) ?? "";
  return {
    element,
    read() {
      try {
        return element.value.trim() ? parseJson(element.value) : undefined;
      } catch (error) {
        element.focus();
        throw new Error(`${name}: ${/** @type {Error} */ (error).message}`);
      }
    },
  };
}
