/**
 * The official conformance suite, against conformance-server.
 *
 * The suite's exit status forgives warnings, skipped checks, and every scenario that a revision does not
 * require. This check forgives none of them.
 */

import assert from "node:assert/strict";
import { test } from "node:test";
import { type Check, requiredScenarios, runSuite } from "../harness/conformance.ts";
import { startServer } from "../harness/server.ts";

// The suite has a tenth, `tasks-status-notifications`, which it always skips.
const TASKS = [
  "tasks-capability-negotiation",
  "tasks-dispatch-and-envelope",
  "tasks-lifecycle",
  "tasks-mrtr-composition",
  "tasks-mrtr-input",
  "tasks-request-headers",
  "tasks-request-state-removal",
  "tasks-required-task-error",
  "tasks-wire-fields",
];

const RUNS = [
  { revision: "2025-11-25", args: [], required: 30, extra: ["json-schema-2020-12"] },
  // By default there is no session to end, and the suite would skip that scenario's checks.
  { revision: "2025-11-25", args: ["--require-sessions"], required: 30, extra: ["server-session-lifecycle"] },
  {
    revision: "2026-07-28",
    args: [],
    required: 37,
    extra: [
      "json-schema-2020-12",
      "http-header-validation",
      "http-custom-header-server-validation",
      ...TASKS,
    ],
  },
];

function fallsShort({ status, details }: Check): boolean {
  return details?.untestable === true || (status !== "SUCCESS" && status !== "INFO");
}

for (const { revision, args, required, extra } of RUNS) {
  test([revision, ...args].join(" "), { timeout: 600_000 }, async (context) => {
    const server = await startServer("conformance-server", args);
    context.after(server.stop);
    const names = await requiredScenarios(revision);
    assert.equal(names.length, required);

    const { failure, scenarios } = await runSuite(`${server.origin}/mcp`, revision);
    for (const name of [...names, ...extra]) {
      await context.test(name, () => {
        const checks = scenarios.get(name) ?? [];
        assert.deepEqual(checks.filter(fallsShort), []);
        assert.ok(
          checks.some(({ id, status }) => status === "SUCCESS" && !id.startsWith("wire-schema")),
          "nothing was exercised",
        );
      });
    }
    assert.ifError(failure);
  });
}
