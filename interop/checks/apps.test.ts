/** content-site's view of search results, in Chromium, through the host bridge of MCP Apps. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { getToolUiResourceUri, RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps/app-bridge";
import { buildSync } from "esbuild";
import { chromium, type FrameLocator, type Page } from "playwright-core";
import { IDENTITY } from "../harness/clients.ts";
import { folderOf, startContentSite } from "../harness/content-site.ts";

const TITLE = '<img src=x onerror="document.body.remove()"> Tea & <b>milk</b>';
const TEXT = "Tea </p><script>document.body.remove()</script> costs &lt;5.";

const site = await startContentSite(
  await folderOf(after, {
    "<i>tags.md": `---\ntitle: '${TITLE}'\n---\n\`${TEXT}\`\n`,
    "guides/brewing.md":
      "# Brewing\n\nWarm the pot, add one spoon of tea for each cup, and wait four minutes.\n",
  }),
);
after(site.stop);

const client = new Client(IDENTITY, { versionNegotiation: { mode: "auto" } });
await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", site.origin)));
after(() => client.close());

const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

const entryPoints = [join(import.meta.dirname, "../browser/host.ts")];
const [bundle] = buildSync({ entryPoints, bundle: true, write: false }).outputFiles;

/** Does what a host does: finds the tool's view, calls the tool, and gives the one the result of the other. */
async function search(context: TestContext, input: Record<string, unknown>): Promise<[Page, FrameLocator]> {
  const tool = (await client.listTools()).tools.find(({ name }) => name === "search_documents");
  const uri = tool && getToolUiResourceUri(tool);
  assert.ok(uri);
  const [view] = (await client.readResource({ uri })).contents;
  assert.ok(view && "text" in view);
  assert.equal(view.mimeType, RESOURCE_MIME_TYPE);
  const result = await client.callTool({ name: tool.name, arguments: input });

  const page = await browser.newPage({ viewport: { width: 640, height: 280 } });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => faults.push(`fetched ${request.url()}`));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.addScriptTag({ content: bundle?.text });
  await page.evaluate((call) => present(call), { html: view.text, input, result });
  return [page, page.frameLocator("iframe")];
}

test("hits are shown, and text that looks like HTML stays text", { timeout: 120_000 }, async (context) => {
  const [page, view] = await search(context, { query: "tea" });
  await view.getByText("2 results").waitFor();
  assert.deepEqual(await view.locator("li").first().locator("*").allTextContents(), [
    TITLE,
    "<i>tags.md",
    TEXT,
  ]);
  assert.equal(await view.locator("img, b, i, li script").count(), 0);

  // The frame has grown to the height that the view asked for.
  await page.waitForFunction(() => (document.querySelector("iframe")?.offsetHeight ?? 0) > 150);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
});

test("a title leads to its page, and the view closes when told to", { timeout: 120_000 }, async (context) => {
  const [page, view] = await search(context, { query: "pot" });
  await view.getByRole("button", { name: "Brewing" }).click();
  const opened = await page.evaluate(() => host.opened);
  assert.equal(opened, `${site.origin}/docs/guides/brewing.md`);
  assert.match(await (await fetch(opened)).text(), /Warm the pot/);
  assert.deepEqual(await page.evaluate(() => host.bridge.teardownResource({})), {});
});

test("no hits, and a refusal, are each explained", { timeout: 120_000 }, async (context) => {
  for (const [input, message] of [
    [{ query: "coffee" }, /No document has these words/],
    [{ query: "tea", limit: 0 }, /limit/],
  ] as const) {
    const [, view] = await search(context, input);
    await view.getByRole("status").filter({ hasText: message }).waitFor();
    assert.equal(await view.locator("li").count(), 0);
  }
});
