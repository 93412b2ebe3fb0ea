/** Fields made of other fields. Those that may be absent are built on demand, so a schema can be recursive. */

import { button, focusFirstControl, h, uniqueId } from "../dom.js";
import { member } from "../json.js";
import { prose } from "../view/widgets.js";
import { fieldFor } from "./field.js";
import { choicesOf, isRecord, resembles, resolveSchema, summarize, variantLabel } from "./schema.js";

/** @import { Field, Slot } from "./field.js" */

/**
 * @param {Schema} schema
 * @param {Slot} slot
 * @returns {Field}
 */
export function recordField({ properties = {}, required = [] }, { name, root, value }) {
  // A server may sort its keys, which would bury what must be filled in.
  const rank = (/** @type {string} */ key) =>
    required.includes(key) ? required.indexOf(key) : required.length;
  const sorted = Object.entries(properties).sort(([a], [b]) => rank(a) - rank(b));
  const rows = sorted.map(([key, written]) => {
    const schema = resolveSchema(written, root);
    const slot = {
      name: schema.title ?? key,
      root,
      required: required.includes(key),
      value: member(value, key),
    };
    const onDemand = isRecord(schema) && (!slot.required || written.$ref);
    const field = onDemand ? optionalField(schema, slot) : fieldFor(schema, slot);
    // The tag of a union's variant was chosen with the variant.
    const fixed = slot.required && choicesOf(schema)?.length === 1;
    return { key, field, row: !fixed && labelled(field, schema, slot) };
  });
  return {
    element: h(
      "div",
      { className: "record", role: "group", ariaLabel: name },
      rows.map(({ row }) => row),
    ),
    read() {
      const members = rows.map(({ key, field }) => [key, field.read()]);
      return Object.fromEntries(members.filter(([, read]) => read !== undefined));
    },
  };
}

/**
 * @param {Field} field
 * @param {Schema} schema
 * @param {Slot} slot
 */
function labelled({ element }, schema, { name, required }) {
  const help = schema.description && h("p", { className: "help", id: uniqueId() }, prose(schema.description));
  element.id = uniqueId();
  if (help) element.setAttribute("aria-describedby", help.id);
  const label = h("label", { htmlFor: element.id }, name);
  const head = h("div", "field-head", label, required && h("span", "required", "required"));
  head.append(h("span", "summary", summarize(schema)));
  return h("div", "field", head, help, element);
}

/**
 * @param {Schema} items
 * @param {Slot} slot
 * @returns {Field}
 */
export function listField(items, slot, most = Infinity) {
  /** @type {Set<Field>} */
  const fields = new Set();
  const add = button(`Add ${slot.name}`, () => focusFirstControl(append(undefined)), "small add");
  const element = h("div", { className: "list", role: "group", ariaLabel: slot.name }, add);

  /** @param {unknown} value */
  function append(value) {
    const field = fieldFor(items, { ...slot, required: true, value });
    const remove = button("×", drop, "quiet remove");
    remove.ariaLabel = `Remove from ${slot.name}`;
    const row = h("div", "entry", field.element, remove);
    function drop() {
      fields.delete(field);
      row.remove();
      add.hidden = false;
      add.focus();
    }
    fields.add(field);
    add.before(row);
    add.hidden = fields.size >= most;
    return row;
  }

  const initial = Array.isArray(slot.value) ? slot.value : undefined;
  initial?.forEach(append);
  const isPresent = () => fields.size > 0 || slot.required || initial;
  return {
    element,
    read: () => (isPresent() ? Array.from(fields, (field) => field.read() ?? null) : undefined),
  };
}

/**
 * An object that can be added and removed: a list of one at most.
 * @param {Schema} schema
 * @param {Slot} slot
 * @returns {Field}
 */
function optionalField(schema, slot) {
  const { element, read } = listField(schema, { ...slot, value: slot.value ? [slot.value] : [] }, 1);
  return { element, read: () => /** @type {unknown[]} */ (read())[0] };
}

/**
 * @param {Schema[]} written
 * @param {Slot} slot
 * @returns {Field}
 */
export function unionField(written, slot) {
  const variants = written.map((variant) => resolveSchema(variant, slot.root));
  const blank = h("option", { value: "" }, slot.required ? "Choose…" : "Not set");
  const options = variants.map((variant) => h("option", {}, variantLabel(variant)));
  const select = h(
    "select",
    { ariaLabel: `Kind of ${slot.name}`, onchange: () => show(undefined) },
    blank,
    options,
  );
  const element = h("div", "union", select);
  /** @type {Field | undefined} */
  let field;

  /** @param {unknown} value */
  function show(value) {
    const variant = variants[select.selectedIndex - 1];
    field?.element.remove();
    field = variant && fieldFor(variant, { ...slot, required: true, value });
    if (field) element.append(field.element);
  }

  if (slot.value !== undefined) {
    select.selectedIndex = variants.findIndex((variant) => resembles(variant, slot.value)) + 1;
    show(slot.value);
  }
  return { element, read: () => field?.read() };
}
