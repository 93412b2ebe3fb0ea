/** Runs the official Python client, whose tests are in `interop/python`, against two examples. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { ADMIN_TOKEN, startContentSite } from "../harness/content-site.ts";
import { build, startServer } from "../harness/server.ts";

test("the Python client's tests pass", async (context) => {
  const site = await startContentSite();
  context.after(site.stop);
  const fixtures = await startServer("conformance-server");
  context.after(fixtures.stop);

  const env = {
    ...process.env,
    MCP_URL: `${site.origin}/mcp`,
    ADMIN_TOKEN,
    CONFORMANCE_URL: `${fixtures.origin}/mcp`,
    CONFORMANCE_PROGRAM: build("conformance-server"),
  };
  const pytest = spawn("pytest", ["--verbose", "python"], { env, stdio: "inherit" });
  const [status] = await once(pytest, "exit");
  assert.equal(status, 0);
});
