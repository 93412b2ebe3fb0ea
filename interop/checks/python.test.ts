/** Runs the official Python client, whose tests are in `interop/python`, against content-site. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { ADMIN_TOKEN, startContentSite } from "../harness/content-site.ts";

test("the Python client's tests pass", async (context) => {
  const site = await startContentSite();
  context.after(site.stop);

  const env = { ...process.env, MCP_URL: `${site.origin}/mcp`, ADMIN_TOKEN };
  const pytest = spawn("pytest", ["--verbose", "python"], { env, stdio: "inherit" });
  const [status] = await once(pytest, "exit");
  assert.equal(status, 0);
});
