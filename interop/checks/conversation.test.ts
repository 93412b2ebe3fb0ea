/** The official TypeScript clients answer questions, see progress and hear of changes, over HTTP and stdio. */

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, type TestContext, test } from "node:test";
import { folderOf } from "../harness/content-site.ts";
import { CONVERSATIONS, type Target, type User } from "../harness/conversation.ts";
import { build, startServer } from "../harness/server.ts";

const text = (text: string) => [{ type: "text", text }];

for (const [revision, converse] of Object.entries(CONVERSATIONS)) {
  for (const transport of ["HTTP", "stdio"]) {
    async function open(context: TestContext, name: string, args: string[] = [], answer?: User["answer"]) {
      const server = transport === "HTTP" ? await startServer(name, args) : undefined;
      const target: Target = server
        ? new URL("/mcp", server.origin)
        : { command: build(name), args: ["--stdio", ...args] };
      const heard = new EventEmitter();
      const conversation = await converse(target, {
        answer: answer ?? assert.fail,
        hear: async ({ method, params }) => void heard.emit(method, params),
      });
      context.after(async () => {
        await conversation.client.close();
        await server?.stop();
      });
      return {
        ...conversation,
        next: async (topic: string) => (await once(heard, `notifications/${topic}`))[0],
      };
    }

    describe(`${revision} over ${transport}`, { timeout: 600_000 }, () => {
      test("two forms in a row are filled in", async (context) => {
        const asked: string[] = [];
        const { call } = await open(context, "conformance-server", [], (message) => {
          asked.push(message);
          const content: Record<string, string> = asked.length === 1 ? { name: "Zoë" } : { color: "green" };
          return { action: "accept", content };
        });
        assert.deepEqual(await call("test_input_required_result_multi_round"), text("Zoë likes green."));
        assert.deepEqual(asked, ["Step 1: What is your name?", "Step 2: What is your favorite color?"]);
      });

      test("a refusal reaches the model", async (context) => {
        const { call } = await open(context, "conformance-server", [], () => ({ action: "decline" }));
        assert.deepEqual(await call("test_input_required_result_elicitation"), text("The user declined."));
      });

      test("progress is reported", async (context) => {
        const { call } = await open(context, "conformance-server");
        const reports: number[] = [];
        await call("test_tool_with_progress", ({ progress }) => reports.push(progress));
        assert.deepEqual(reports, [0, 50, 100]);
      });

      test("a new tool is announced", async (context) => {
        const { client, call, subscribe, next } = await open(context, "conformance-server");
        await subscribe("test://watched-resource");
        await Promise.all([next("tools/list_changed"), call("test_trigger_tool_change")]);
        assert.ok((await client.listTools()).tools.some(({ name }) => name === "transient_tool"));
      });

      test("content-site announces an edited file, and a new one", async (context) => {
        const folder = await folderOf((remove) => context.after(remove), { "café menu.md": "Tea" });
        const { client, subscribe, next } = await open(context, "content-site", ["--content", folder]);
        const uri = "site://docs/caf%C3%A9%20menu.md";
        await subscribe(uri);

        const [updated] = await Promise.all([
          next("resources/updated"),
          writeFile(join(folder, "café menu.md"), "Milk"),
        ]);
        assert.equal(updated.uri, uri);
        assert.deepEqual((await client.readResource({ uri })).contents, [
          { uri, mimeType: "text/markdown", text: "Milk" },
        ]);

        await Promise.all([next("resources/list_changed"), writeFile(join(folder, "new.md"), "")]);
        assert.ok((await client.listResources()).resources.some(({ name }) => name === "new.md"));
      });
    });
  }
}
