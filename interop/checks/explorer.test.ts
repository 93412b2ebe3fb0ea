/** The explorer in Chromium, against `explorer-fixture`. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, type TestContext, test } from "node:test";
import { chromium } from "playwright-core";
import { ExplorerTab } from "../harness/explorer.ts";
import { startServer } from "../harness/server.ts";

const server = await startServer("explorer-fixture");
after(() => server.stop());
const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  // A name that is not loopback's leads to the fixture, and no other leads anywhere.
  args: [
    "--disable-gpu",
    "--no-proxy-server",
    "--host-resolver-rules=MAP shop.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
after(() => browser.close());

function open(t: TestContext, path = "/mcp", statuses: number[] = []): Promise<ExplorerTab> {
  return ExplorerTab.open(browser, t, server.origin + path, statuses);
}

const ERAS = [
  { revision: "2026-07-28", path: "/mcp", statuses: [] },
  // Its first request is refused for its revision.
  { revision: "2025-06-18", path: "/older/", statuses: [400] },
];

for (const { revision, path, statuses } of ERAS) {
  test(`${revision}: a token switches role, and is stored nowhere`, async (t) => {
    const tab = await open(t, path, statuses);
    await tab.page.getByRole("banner").getByText(revision).waitFor();
    assert.equal(await tab.link("takings").count(), 0);

    await tab.connect(" Bearer admin-token ");
    await tab.send("takings", { day: "Monday" });
    assert.equal(await tab.output(), "120 euros");
    await tab.send("takings", { day: "Sunday" });
    assert.equal(await tab.output("Tool error"), "The shop was closed.");
    assert.deepEqual(await tab.page.context().storageState(), { cookies: [], origins: [] });
    assert.equal(await tab.page.evaluate("sessionStorage.length"), 0);
    assert.doesNotMatch(tab.page.url() + (await tab.page.content()), /admin-token/);

    await tab.connect("");
    await tab.page.getByText("not in the list for this caller").waitFor();
    assert.equal(await tab.link("takings").count(), 0);
  });

  test(`${revision}: a question is answered, or declined`, async (t) => {
    const tab = await open(t, path, statuses);
    await tab.send("refund", { order: "7" });
    await tab.question.getByText("Why is it <b>refunded</b>?").waitFor();
    await tab.field("reason").fill("Torn");
    await tab.press("Accept");
    assert.equal(await tab.output(), "Refunded 7: Torn");

    await tab.press("Call");
    await tab.press("Decline");
    assert.equal(await tab.output("Tool error"), "The user declined.");
  });

  test(`${revision}: progress and logs show while a call runs, and Cancel reaches the tool`, async (t) => {
    const tab = await open(t, path, statuses);
    await tab.send("count_stock");
    await tab.result.getByText("3 of 10").waitFor();
    await tab.result.getByText("Shelf <i>3</i> is empty").waitFor();
    await tab.press("Cancel");
    await tab.page.getByRole("status").getByText("Cancelled").waitFor();
    await tab.send("cancelled_counts");
    assert.equal(await tab.output(), "1");
  });

  test(`${revision}: awkward text survives the headers, and the curl line repeats the call`, async (t) => {
    const tab = await open(t, path, statuses);
    await tab.connect("admin-token");
    for (const text of ['it\'s $HOME `pwd` "!" \\', " 世界\nline two", "=?base64?aGk=?=", ""]) {
      await tab.send("echo", { text });
      await tab.page.getByRole("tab", { name: "Result" }).click();
      assert.equal(await tab.output(), text);
      const env = { PATH: process.env.PATH, MCP_TOKEN: "admin-token" };
      const reply = execFileSync("sh", ["-c", await tab.code("curl")], { env, stdio: "pipe" });
      assert.equal(JSON.parse(reply.toString()).result.content[0].text, text);
    }
  });
}

test("markup from the server stays text", async (t) => {
  const tab = await open(t);
  await tab.page.getByText("<img src=x onerror=").waitFor();
  await tab.link("echo").click();
  await tab.page.getByText('Repeat a text. <script>document.title = "ran"</script>').waitFor();
  await tab.send("visit", { url: "javascript:document.title='ran'" });
  await tab.question.getByText("javascript:").waitFor();
  assert.equal(await tab.page.locator("main script, main img, main a").count(), 0);
  assert.equal(await tab.page.title(), "shop · MCP explorer");
});

test("a form holds lists, unions, recursion, maps and 64-bit integers, and turns into JSON and back", async (t) => {
  const tab = await open(t);
  await tab.link("check_order").click();
  await tab.field("id").fill("18446744073709551615");
  await tab.press("Add lines");
  await tab.field("product").fill("tea");
  await tab.press("Add substitute");
  await tab.field("product").last().fill("coffee");
  await tab.press("Add lines");
  await tab.page.getByRole("button", { name: "Remove from lines" }).last().click();
  await tab.page.getByLabel("Kind of payment").selectOption("invoice");
  await tab.field("days").fill("30");
  await tab.page.getByRole("checkbox", { name: "insurance" }).check();
  await tab.field("labels").fill("{gift");
  await tab.press("Call");
  await tab.page.getByRole("alert").getByText("labels:").waitFor();
  await tab.field("labels").fill('{"gift": "yes"}');
  await tab.press("JSON");
  await tab.press("Form");
  assert.equal(await tab.field("days").inputValue(), "30");
  await tab.press("Call");
  assert.equal(
    (await tab.output())?.replace(/\s/g, ""),
    '{"id":18446744073709551615,"lines":[{"product":"tea","substitute":{"product":"coffee"}}],' +
      '"payment":{"kind":"invoice","days":30},"extras":["insurance"],"labels":{"gift":"yes"}}',
  );

  await tab.press("JSON");
  await tab.field("Arguments").fill('{"lnes": []}');
  await tab.press("Form");
  await tab.page.getByText("it stays as JSON").waitFor();
  await tab.press("Call");
  assert.match(String(await tab.output("Tool error")), /Did you mean `lines`/);
});

test("each kind of content is shown, and a link can be followed", async (t) => {
  const tab = await open(t);
  await tab.send("brochure");
  assert.equal(await tab.output(), "<h1>Spring</h1>");
  assert.equal(
    await tab.page.evaluate("(i => i.decode().then(() => i.naturalWidth))(document.images[0])"),
    48,
  );
  assert.equal(await tab.result.locator("audio").getAttribute("src"), "data:audio/wav;base64,UklGRg==");
  await tab.result.getByText("<p>No returns</p>").waitFor();
  await tab.result.getByRole("link", { name: "Save 5 B" }).waitFor();
  await tab.result.getByRole("link", { name: "shop://products/tea" }).click();
  await tab.press("Read");
  assert.equal(await tab.output(), "All about tea");
});

test("resources, templates and prompts are read", async (t) => {
  const tab = await open(t);
  await tab.send("hours");
  assert.equal(await tab.output(), "Nine to five");
  await tab.send("product", { name: "café/50% & more" });
  assert.equal(await tab.output(), "All about café/50% & more");
  await tab.send("apology", { customer: "them" });
  assert.equal(await tab.output(), "Apologise to them.");
});

test("a tool that must be a task is followed through its question", async (t) => {
  const tab = await open(t, "/mcp", [400]);
  await tab.send("close_books");
  await tab.question.getByRole("combobox").selectOption("true");
  await tab.press("Accept");
  assert.equal(await tab.output(), "Closed");
});

test("a definition's size is its size on the wire, and the raw messages are shown", async (t) => {
  const tab = await open(t);
  await tab.page.getByText("tools/list").click();
  await tab.page.getByText("Mcp-Method: tools/list").waitFor();
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  const headers = { "content-type": "application/json", "mcp-protocol-version": "2025-11-25" };
  const response = await fetch(`${server.origin}/mcp`, { method: "POST", headers, body });
  const { result } = (await response.json()) as { result: { tools: { name: string }[] } };
  const bytes = Buffer.byteLength(JSON.stringify(result.tools.find(({ name }) => name === "echo")));
  assert.match(await tab.link("echo").innerText(), new RegExp(`\\b${bytes} B`));
});

test("an endpoint that needs a token asks for one, and its lists are paged", async (t) => {
  const tab = await open(t, "/private/v1/mcp", [401]);
  await tab.page.getByText("Not signed in").waitFor();
  await tab.connect("“admin-token”");
  await tab.page.getByText("no HTTP header can carry").waitFor();
  await tab.connect("admin-token");
  const tools = tab.catalog.getByRole("region", { name: "Tools" }).getByRole("link");
  assert.equal(await tools.count(), 5);
  await tab.press("Load more");
  await tools.nth(8).waitFor();
  assert.equal(await tab.catalog.getByRole("button").count(), 0);

  const url = `${server.origin}/private/v1/mcp`;
  const cursor = { url, headers: { Authorization: `Bearer \${env:MCP_TOKEN}` } };
  assert.deepEqual(JSON.parse(await tab.code("Cursor")), { mcpServers: { shop: cursor } });
});

test("on a host that the server does not know, the page gives the cause and the fix", async (t) => {
  const url = `${server.origin.replace("127.0.0.1", "shop.test")}/mcp`;
  const tab = await ExplorerTab.open(browser, t, url, [403]);
  await tab.page.getByRole("alert").getByText(`.public_url("${url}")`).waitFor();
});

test("the keyboard alone makes a call, on a narrow screen", async (t) => {
  const tab = await open(t);
  const { keyboard } = tab.page;
  await tab.link("echo").waitFor();
  await tab.page.setViewportSize({ width: 360, height: 640 });
  await keyboard.type("/repeat\n");
  await tab.page.locator("h1:focus").waitFor();
  for (const _stop of ["Form", "JSON", "text"]) await keyboard.press("Tab");
  await keyboard.type("hello\n");
  assert.equal(await tab.output(), "hello");
  assert.equal(await tab.page.evaluate("document.querySelector('main').scrollWidth"), 360);
});
