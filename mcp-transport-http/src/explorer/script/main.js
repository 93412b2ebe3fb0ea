/** The frame of the page: who is calling, and which page the address names. */

import { fragmentOf, itemOf, loadCatalog } from "./client/catalog.js";
import { Connection } from "./client/connection.js";
import { authorizationOf } from "./client/headers.js";
import { button, h } from "./dom.js";
import { failureView } from "./view/failure.js";
import { itemPage } from "./view/item.js";
import { missingPage, overviewPage } from "./view/overview.js";
import { Sidebar } from "./view/sidebar.js";
import { transcriptView } from "./view/transcript.js";
import { badge } from "./view/widgets.js";

/** @import { Shelf } from "./client/catalog.js" */
/** @import { ItemPage } from "./view/item.js" */

class Explorer {
  // Not a password field, which a browser would offer to save. The style sheet hides what is typed.
  #token = h("input", {
    ariaLabel: "Token",
    placeholder: "Bearer token",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: false,
  });
  #identity = h("div", "identity", h("strong", {}, "MCP explorer"));
  #menu = button("Catalog", () => this.#showMenu(this.#menu.ariaExpanded !== "true"), "menu");
  #sidebar = new Sidebar(() => this.#route());
  #main = h("main");
  /** @type {Connection | undefined} */
  #connection;
  /** Absent until the connection is open. @type {{ shelves: Shelf[], transcript: HTMLElement } | undefined} */
  #catalog;
  /** By address. A page is kept, so that its call goes on while another is shown. @type {Map<string, ItemPage>} */
  #pages = new Map();
  /** Arguments outlive a change of caller, so that the same call can be compared. @type {Map<string, unknown>} */
  #drafts = new Map();

  start() {
    const caller = h("form", "caller", this.#token, h("button", {}, "Connect"));
    caller.onsubmit = (event) => {
      event.preventDefault();
      this.#connect();
    };
    const bar = h("header", "bar", h("span", "mark"), this.#identity, this.#menu, caller);
    document.body.append(bar, this.#sidebar.element, this.#main);
    this.#showMenu(false);

    addEventListener("hashchange", () => this.#enter());
    this.#sidebar.element.onclick = ({ target }) => {
      if (target instanceof Element && target.closest("a")?.hash === location.hash) this.#enter();
    };
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || document.activeElement?.matches("input, textarea, select")) return;
      event.preventDefault();
      this.#showMenu(true);
      this.#sidebar.filter.select();
    });
    this.#connect();
  }

  /** @param {boolean} shown On a narrow screen, where the catalog takes the page's place. */
  #showMenu(shown) {
    this.#menu.ariaExpanded = String(shown);
  }

  async #connect() {
    this.#disconnect();
    const transcript = transcriptView();
    let connection;
    try {
      connection = new Connection(authorizationOf(this.#token.value), transcript);
      this.#connection = connection;
      await connection.open();
      const shelves = await loadCatalog(connection);
      if (connection !== this.#connection) return;
      this.#catalog = { shelves, transcript: transcript.element };
      this.#introduce(connection);
      this.#sidebar.show(shelves);
      this.#route();
    } catch (error) {
      if (connection !== this.#connection) return;
      this.#showMenu(false);
      this.#main.replaceChildren(
        h("article", "overview", failureView(error), h("div", "pane", transcript.element)),
      );
    }
  }

  /** Nothing that one caller was shown stays for the next. */
  #disconnect() {
    for (const [address, page] of this.#pages) {
      this.#drafts.set(address, page.read());
      page.cancel();
    }
    this.#pages.clear();
    this.#connection?.close();
    this.#connection = this.#catalog = undefined;
    this.#identity.replaceChildren(h("strong", {}, "MCP explorer"));
    this.#sidebar.show([]);
    this.#main.replaceChildren(h("p", "empty", "Connecting…"));
  }

  /** @param {Connection} connection */
  #introduce({ server, revision, authorization }) {
    const name = server?.title ?? server?.name ?? "";
    document.title = `${name} · MCP explorer`;
    const caller = authorization ? badge("with token", "good") : badge("no token");
    this.#identity.replaceChildren(
      h("strong", {}, name),
      h("span", "size", server?.version),
      badge(revision),
      caller,
    );
  }

  #enter() {
    this.#showMenu(false);
    this.#route();
    this.#main.scrollTo(0, 0);
    this.#main.querySelector("h1")?.focus();
  }

  #route() {
    if (!this.#connection || !this.#catalog) return;
    const { shelves, transcript } = this.#catalog;
    const [[kind, key] = []] = new URLSearchParams(location.hash.slice(1));
    this.#sidebar.markCurrent();
    if (!key) return this.#main.replaceChildren(overviewPage(this.#connection, shelves, transcript));

    const listed = shelves.find((shelf) => shelf.kind === kind)?.items.find((item) => item.key === key);
    // A result may link to a resource that no list has.
    const item = listed ?? (kind === "resources" && { ...itemOf(kind, { name: key, uri: key }), bytes: 0 });
    if (!item) return this.#main.replaceChildren(missingPage(key));
    const address = fragmentOf(item);
    const page = this.#pages.get(address) ?? itemPage(this.#connection, item, this.#drafts.get(address));
    this.#pages.set(address, page);
    this.#main.replaceChildren(page.element);
  }
}

new Explorer().start();
