/** What the server lists for one caller. */

import { byteSize } from "../json.js";

/** @import { Connection } from "./connection.js" */

/** @typedef {{ kind: Kind, key: string, definition: Definition, bytes: number }} Item */

/** @type {{ kind: Kind, label: string, capability: string, method: string }[]} */
const KINDS = [
  { kind: "tools", label: "Tools", capability: "tools", method: "tools/list" },
  { kind: "resources", label: "Resources", capability: "resources", method: "resources/list" },
  {
    kind: "resourceTemplates",
    label: "Templates",
    capability: "resources",
    method: "resources/templates/list",
  },
  { kind: "prompts", label: "Prompts", capability: "prompts", method: "prompts/list" },
];

/** A site can list millions of resources, so the rest wait until they are asked for. */
const PAGES_AT_ONCE = 5;

export class Shelf {
  /** @type {Item[]} */
  items = [];
  /** @type {string | undefined} */
  cursor;
  /** Why the last page did not come. @type {Error | undefined} */
  failure;

  /**
   * @param {Connection} connection
   * @param {(typeof KINDS)[number]} listing
   */
  constructor(connection, { kind, label, method }) {
    this.connection = connection;
    this.kind = kind;
    this.label = label;
    this.method = method;
  }

  get bytes() {
    return this.items.reduce((sum, item) => sum + item.bytes, 0);
  }

  async loadMore() {
    this.failure = undefined;
    try {
      for (let page = 0; page < PAGES_AT_ONCE; page++) {
        const result = await this.connection.request(this.method, { cursor: this.cursor });
        for (const definition of result[this.kind] ?? []) this.items.push(itemOf(this.kind, definition));
        this.cursor = result.nextCursor;
        if (this.cursor === undefined) break;
      }
    } catch (error) {
      this.failure = /** @type {Error} */ (error);
    }
  }
}

/** @param {Connection} connection */
export async function loadCatalog(connection) {
  const offered = KINDS.filter(({ capability }) => connection.introduction.capabilities?.[capability]);
  const shelves = offered.map((listing) => new Shelf(connection, listing));
  await Promise.all(shelves.map((shelf) => shelf.loadMore()));
  return shelves.filter((shelf) => shelf.items.length > 0 || shelf.cursor !== undefined || shelf.failure);
}

/**
 * @param {Kind} kind
 * @param {Definition} definition
 * @returns {Item}
 */
export function itemOf(kind, definition) {
  const key = definition.uri ?? definition.uriTemplate ?? definition.name;
  return { kind, key, definition, bytes: byteSize(definition) };
}

/**
 * An item's address in the page.
 * @param {{ kind: Kind, key: string }} item
 */
export function fragmentOf({ kind, key }) {
  return `#${new URLSearchParams({ [kind]: key })}`;
}
