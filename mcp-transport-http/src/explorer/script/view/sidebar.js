/** The catalog as links, with what each definition costs. */

import { fragmentOf } from "../client/catalog.js";
import { button, h } from "../dom.js";
import { formatBytes } from "../json.js";

/** @import { Item, Shelf } from "../client/catalog.js" */

export class Sidebar {
  filter = h("input", {
    type: "search",
    placeholder: "Filter",
    ariaLabel: "Filter",
    oninput: () => this.#draw(),
  });
  #links = h("div", "links");
  element = h(
    "nav",
    { ariaLabel: "Catalog" },
    h("div", "filter", this.filter, h("kbd", {}, "/")),
    this.#links,
  );
  /** @type {Shelf[]} */
  #shelves = [];

  /** @param {() => void} onLoaded Called when a shelf has grown. */
  constructor(onLoaded) {
    this.onLoaded = onLoaded;
    this.element.onkeydown = (event) => this.#move(event);
  }

  /** @param {Shelf[]} shelves */
  show(shelves) {
    this.#shelves = shelves;
    this.#draw();
  }

  markCurrent() {
    for (const link of this.#links.querySelectorAll("a")) {
      link.ariaCurrent = link.hash === location.hash ? "page" : null;
    }
  }

  #draw() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {Item} item */
    const matches = ({ key, definition: { name, title = "", description = "" } }) =>
      words.every((word) => `${key} ${name} ${title} ${description}`.toLowerCase().includes(word));
    const sections = this.#shelves.flatMap((shelf) => {
      const items = shelf.items.filter(matches);
      return items.length > 0 || shelf.cursor !== undefined || shelf.failure
        ? this.#section(shelf, items)
        : [];
    });
    if (words.length === 0) sections.unshift(h("a", { href: "#" }, "Overview"));
    else if (sections.length === 0) sections.push(h("p", "empty", "Nothing matches."));
    this.#links.replaceChildren(...sections);
    this.markCurrent();
  }

  /**
   * @param {Shelf} shelf
   * @param {Item[]} items
   * @returns {HTMLElement}
   */
  #section(shelf, items) {
    const size = (/** @type {number} */ bytes) => h("span", "size", formatBytes(bytes));
    const links = items.map((item) =>
      h(
        "a",
        { href: fragmentOf(item), title: item.key },
        h("span", "identifier", item.definition.name),
        size(item.bytes),
      ),
    );
    const more = button(
      "Load more",
      async () => {
        const [next, position] = [shelf.items.length, this.#stops().indexOf(more)];
        more.disabled = true;
        await shelf.loadMore();
        this.#draw();
        if (shelf.items.length > next) this.onLoaded();
        this.#stops()[position]?.focus();
      },
      "small",
    );
    return h(
      "section",
      { ariaLabel: shelf.label },
      h("h2", {}, shelf.label, size(shelf.bytes)),
      links,
      shelf.failure && h("p", "problem", shelf.failure.message),
      (shelf.cursor !== undefined || shelf.failure) && more,
    );
  }

  /** @returns {HTMLElement[]} */
  #stops() {
    return Array.from(this.element.querySelectorAll("input, a, button"));
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const stops = this.#stops();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + step]?.focus();
    else if (event.key === "Enter" && event.target === this.filter) stops[1]?.click();
    else return;
    event.preventDefault();
  }
}
