/** The first page: the server's own words, what its catalog costs, and how to connect to it. */

import { ENDPOINT } from "../client/http.js";
import { h } from "../dom.js";
import { formatBytes } from "../json.js";
import { clientSetups } from "./clients.js";
import { failureView } from "./failure.js";
import { prose } from "./widgets.js";

/** @import { Shelf } from "../client/catalog.js" */
/** @import { Connection } from "../client/connection.js" */

/**
 * @param {Connection} connection
 * @param {Shelf[]} shelves
 * @param {HTMLElement} transcript
 */
export function overviewPage({ server, introduction, authorization }, shelves, transcript) {
  const intro = h(
    "header",
    "intro",
    h("p", "eyebrow", ENDPOINT),
    h("h1", { tabIndex: -1 }, server?.title ?? server?.name),
    introduction.instructions && h("p", "prose", prose(introduction.instructions)),
  );
  const nothing = h("p", "pane empty", "The server offers this caller nothing. A token may show more.");
  return h(
    "article",
    "overview",
    intro,
    shelves.length > 0 ? h("div", "tiles", shelves.map(tile)) : nothing,
    shelves.map(({ failure }) => failure && failureView(failure)),
    h("h2", {}, "Add it to a client"),
    clientSetups(server?.name ?? "", authorization),
    h("h2", {}, "Messages of this connection"),
    h("div", "pane", transcript),
  );
}

/** @param {Shelf} shelf */
function tile({ label, items, bytes, cursor }) {
  const count = h("strong", {}, `${items.length}${cursor === undefined ? "" : "+"}`);
  return h(
    "div",
    "pane tile",
    h("span", {}, label),
    count,
    h("span", "help", `${formatBytes(bytes)} of definitions`),
  );
}

/** @param {string} key */
export function missingPage(key) {
  const title = h("h1", { className: "identifier", tabIndex: -1 }, key);
  const reason = "This is not in the list for this caller. It may need another token, or be on a later page.";
  return h("article", {}, h("header", "intro", title, h("p", "prose", reason)));
}
