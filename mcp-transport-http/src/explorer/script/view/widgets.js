/** Small parts that several views share. */

import { button, h, uniqueId } from "../dom.js";
import { pretty } from "../json.js";

const JSON_TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.eE+-]*|true|false|null)/;
/** Past this many characters, an element for each token would stall the page. */
const MOST_TO_COLOUR = 100_000;

/**
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} tone
 */
export function badge(text, tone = "") {
  return h("span", `badge ${tone}`, text);
}

/**
 * A description, with what is between backticks set as code. Nothing else in it has a meaning.
 * @param {string} text
 */
export function prose(text) {
  const unwrapped = text.replace(/(?<=\S)\n(?=[\p{L}`])/gu, " ");
  return unwrapped.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * @param {string} text
 * @param {(Node | string)[]} shown
 */
export function codeBlock(text, shown = [text]) {
  const pre = h("pre", {}, shown);
  const copy = button("Copy", copyText, "small copy");
  async function copyText() {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // A page on plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(pre);
      copy.textContent = "Selected";
    }
    setTimeout(() => copy.replaceChildren("Copy"), 1500);
  }
  return h("div", "code", pre, copy);
}

/** @param {unknown} value */
export function jsonBlock(value) {
  const text = pretty(value);
  return text.length > MOST_TO_COLOUR
    ? codeBlock(text)
    : codeBlock(text, text.split(/(?<=\n)/).map(jsonLine));
}

/**
 * A line in colour, which keeps its indent where it wraps.
 * @param {string} text
 */
function jsonLine(text) {
  /** @param {string} token */
  const kind = (token) => (token.endsWith(":") ? "key" : token.startsWith('"') ? "string" : "literal");
  const parts = text.split(JSON_TOKEN).map((part, index) => (index % 2 ? h("span", kind(part), part) : part));
  const line = h("span", "line", parts);
  line.style.setProperty("--hang", `${text.search(/\S/) + 2}ch`);
  return line;
}

/**
 * A disclosure whose content is made when it is first opened.
 * @param {(Node | string)[]} summary
 * @param {() => Node[]} content
 */
export function disclosure(summary, content) {
  const details = h("details", {}, h("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(...content()), { once: true });
  return details;
}

/**
 * @param {string} label
 * @param {Record<string, HTMLElement>} contents By the name of their tab.
 */
export function tabs(label, contents) {
  const all = Object.entries(contents).map(([name, content], index) => {
    const tab = h(
      "button",
      { type: "button", role: "tab", id: uniqueId(), onclick: () => select(index) },
      name,
    );
    const panel = h("div", { role: "tabpanel", className: "pane-body" }, content);
    panel.setAttribute("aria-labelledby", tab.id);
    tab.onkeydown = ({ key }) => {
      const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[key];
      if (next === undefined) return true;
      select((next + all.length) % all.length)?.focus();
      return false;
    };
    return { tab, panel };
  });

  /**
   * @param {number} chosen
   * @returns {HTMLElement | undefined}
   */
  function select(chosen) {
    for (const [index, { tab, panel }] of all.entries()) {
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      panel.hidden = index !== chosen;
    }
    return all[chosen]?.tab;
  }

  select(0);
  const head = h(
    "div",
    "pane-head",
    h(
      "div",
      { role: "tablist", ariaLabel: label },
      all.map(({ tab }) => tab),
    ),
  );
  return {
    element: h(
      "section",
      "pane",
      head,
      all.map(({ panel }) => panel),
    ),
    head,
    select,
  };
}
