/** JSON that keeps its numbers as they were written, and sizes. */

/**
 * @param {string} text
 * @returns {unknown}
 */
export function parseJson(text) {
  return JSON.parse(text, (_key, value, { source }) =>
    typeof value === "number" && source && source !== String(value) ? JSON.rawJSON(source) : value,
  );
}

/**
 * The text's value, or `undefined` if it is not JSON.
 * @param {string} text
 */
export function tryJson(text) {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} value
 * @returns {value is Fields}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);
}

/**
 * An object's own member, even if it is called `constructor`.
 * @param {unknown} value
 * @param {string} key
 */
export function member(value, key) {
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/**
 * A string as it is, and anything else as JSON.
 * @param {unknown} value
 */
export function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** @param {unknown} value */
export function pretty(value) {
  return JSON.stringify(value, null, 2);
}

/**
 * The size of a value as compact JSON in UTF-8.
 * @param {unknown} value
 */
export function byteSize(value) {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
