/** Reads a JSON Schema for what a form needs to know. */

import { asText, isObject, member } from "../json.js";

/** @typedef {{ value: unknown, label: string }} Choice */

/**
 * The schema behind a local reference or a wrapper, and without null as an alternative.
 * @param {Schema} schema
 * @param {Schema} root
 * @returns {Schema}
 */
export function resolveSchema(schema, root, hopsLeft = 16) {
  if (!isObject(/** @type {unknown} */ (schema)) || hopsLeft === 0) return {};
  const { $ref, allOf, anyOf, oneOf, ...rest } = schema;
  const variants = (anyOf ?? oneOf)?.filter((variant) => variant.type !== "null");
  const wrapped = $ref ? [pointee($ref, root)] : (allOf ?? variants);
  if (wrapped?.[0] && wrapped.length === 1 && !rest.properties) {
    return { ...resolveSchema(wrapped[0], root, hopsLeft - 1), ...rest };
  }
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  return { ...rest, allOf, anyOf: variants, type: types.length === 1 ? types[0] : undefined };
}

/**
 * @param {string} reference
 * @param {Schema} root
 * @returns {Schema}
 */
function pointee(reference, root) {
  const [base, ...path] = reference.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const found = base === "#" && path.reduce(member, /** @type {unknown} */ (root));
  return isObject(found) ? found : {};
}

/**
 * The values that a schema allows, if they can be listed.
 * @param {Schema} schema
 * @returns {Choice[] | undefined}
 */
export function choicesOf(schema) {
  if ("const" in schema) return [{ value: schema.const, label: schema.title ?? asText(schema.const) }];
  const values = schema.enum ?? (schema.type === "boolean" ? [true, false] : undefined);
  if (values)
    return values.map((value, index) => ({ value, label: schema.enumNames?.[index] ?? asText(value) }));
  const listed = schema.anyOf?.map((variant) => choicesOf({ ...variant }));
  return listed?.every((choices) => choices !== undefined) ? listed.flat() : undefined;
}

/**
 * Whether it is an object whose members are all known.
 * @param {Schema} schema
 */
export function isRecord({ properties, additionalProperties, anyOf, allOf }) {
  return Boolean(properties) && !additionalProperties && !anyOf && !allOf;
}

/**
 * A name for one variant of a union: its title, its tag, its members or its type.
 * @param {Schema} schema
 */
export function variantLabel(schema) {
  const properties = Object.entries(schema.properties ?? {});
  const tag = properties.map(([, property]) => choicesOf({ ...property })).find((all) => all?.length === 1);
  const names = (tag ?? choicesOf(schema))?.map(({ label }) => label) ?? properties.map(([name]) => name);
  return schema.title ?? (names.join(", ") || typeLabel(schema));
}

/**
 * Whether a value looks like this variant of a union. Judging it is left to the server.
 * @param {Schema} schema
 * @param {unknown} value
 * @returns {boolean}
 */
export function resembles(schema, value) {
  const choices = choicesOf({ ...schema });
  if (choices) return choices.some((choice) => asText(choice.value) === asText(value));
  if (isObject(value)) {
    const { properties, required = [] } = schema;
    if (!properties) return schema.type === "object" || !schema.type;
    const fits = (/** @type {string} */ key) => properties[key] && resembles(properties[key], value[key]);
    return required.every((key) => key in value) && Object.keys(value).every(fits);
  }
  const type = Array.isArray(value) ? "array" : typeof value === "object" ? "number" : typeof value;
  return !schema.type || schema.type === type || (schema.type === "integer" && type === "number");
}

/** @param {Schema} schema */
function typeLabel(schema) {
  return schema.anyOf ? "one of" : asText(schema.format ?? schema.type ?? "any");
}

/**
 * The type and its constraints, such as `integer · 1 to 50`.
 * @param {Schema} schema
 */
export function summarize(schema) {
  const facts = [
    typeLabel(schema),
    bounds(schema.minimum, schema.maximum, ""),
    bounds(schema.minLength, schema.maxLength, " characters"),
    bounds(schema.minItems, schema.maxItems, " items"),
    schema.pattern && `/${schema.pattern}/`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/**
 * @param {Numeral | undefined} least
 * @param {Numeral | undefined} most
 * @param {string} unit
 */
function bounds(least, most, unit) {
  const [from, to] = [asText(least), asText(most)];
  return from && to ? `${from} to ${to}${unit}` : from ? `≥ ${from}${unit}` : to && `≤ ${to}${unit}`;
}
