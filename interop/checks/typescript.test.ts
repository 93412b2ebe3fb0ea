/** The official TypeScript clients list and call content-site's tools. */

import assert from "node:assert/strict";
import { after, describe, type TestContext, test } from "node:test";
import { CLIENTS, type ToolClient } from "../harness/clients.ts";
import { ADMIN_TOKEN, startContentSite } from "../harness/content-site.ts";

const PUBLIC_TOOLS = ["get_document", "get_document_by_id", "list_documents", "search_documents"];

const site = await startContentSite();
after(site.stop);

async function toolNames(client: ToolClient): Promise<string[]> {
  const { tools } = await client.listTools();
  return tools.map((tool) => tool.name).sort();
}

/** The structured result of a call that must succeed, and whose text must say the same. */
async function call<T>(client: ToolClient, name: string, args: Record<string, unknown> = {}): Promise<T> {
  const result = await client.callTool({ name, arguments: args });
  assert.ok(!result.isError, JSON.stringify(result));
  const [block] = result.content as { text: string }[];
  assert.deepEqual(JSON.parse(block?.text ?? ""), result.structuredContent);
  return result.structuredContent as T;
}

for (const { label, revision, connect } of CLIENTS) {
  async function open(context: TestContext, token?: string): Promise<ToolClient> {
    const connection = await connect(new URL("/mcp", site.origin), token);
    context.after(() => connection.client.close());
    // A client checks results against the output schemas that it has listed.
    await connection.client.listTools();
    assert.equal(connection.revision, revision);
    return connection.client;
  }

  describe(`${label}, revision ${revision}`, { timeout: 60_000 }, () => {
    test("a visitor sees the public tools, each read-only and with an output schema", async (context) => {
      const client = await open(context);
      assert.deepEqual(await toolNames(client), PUBLIC_TOOLS);
      for (const tool of (await client.listTools()).tools) {
        assert.equal(tool.annotations?.readOnlyHint, true, tool.name);
        assert.ok(tool.outputSchema, tool.name);
      }
    });

    test("a search leads to a document", async (context) => {
      const client = await open(context);
      const url = `${site.origin}/docs/guides/borrowing.md`;
      assert.deepEqual(await call(client, "search_documents", { query: "RefCell<T>", limit: 5 }), {
        result: [
          {
            id: 1,
            path: "guides/borrowing.md",
            title: "Borrowing",
            url,
            snippet: "A RefCell<T> checks borrows at run time.",
          },
        ],
      });
      assert.deepEqual(await call(client, "get_document", { path: "guides/borrowing.md" }), {
        id: 1,
        path: "guides/borrowing.md",
        title: "Borrowing",
        url,
        image: null,
        body: "A `RefCell<T>` checks borrows at run time.",
      });
    });

    test("the list comes in pages", async (context) => {
      const client = await open(context);
      const first = await call<{ documents: unknown[]; next_cursor: string }>(client, "list_documents", {
        limit: 2,
      });
      assert.equal(first.documents.length, 2);
      assert.deepEqual(await call(client, "list_documents", { limit: 2, cursor: first.next_cursor }), {
        documents: [{ id: 3, path: "welcome.md", title: "Welcome" }],
        next_cursor: null,
      });
    });

    test("a model is told what it got wrong", async (context) => {
      const client = await open(context);
      for (const [name, args, cause] of [
        ["get_document", { path: "missing.md" }, /No document at/],
        ["search_documents", { query: "tea", limit: 0 }, /limit/],
      ] as const) {
        const result = await client.callTool({ name, arguments: args });
        assert.equal(result.isError, true);
        assert.match(JSON.stringify(result.content), cause);
      }
    });

    test("to a visitor, the admin's tool does not exist", async (context) => {
      const client = await open(context);
      await assert.rejects(client.callTool({ name: "admin_info" }), {
        code: -32602,
        message: /Unknown tool: admin_info/,
      });
    });

    test("the admin lists and calls it", async (context) => {
      const client = await open(context, ADMIN_TOKEN);
      assert.deepEqual(await toolNames(client), ["admin_info", ...PUBLIC_TOOLS]);
      assert.equal((await call<{ documents: number }>(client, "admin_info")).documents, 3);
    });
  });
}
