/** The one way in which elements are made. A string becomes a text node, so nothing is ever read as HTML. */

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] A string is the class.
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
export function button(label, onclick, className = "") {
  return h("button", { type: "button", className, onclick }, label);
}

let lastElementId = 0;

export function uniqueId() {
  return `e${++lastElementId}`;
}

/** @param {Element} container */
export function focusFirstControl(container) {
  const control = container.querySelector("textarea, select, input, a, button");
  if (control instanceof HTMLElement) control.focus();
}
