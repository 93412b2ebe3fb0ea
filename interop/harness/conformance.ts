/** Runs the official conformance suite, and reads the verdict of each of its checks. */

import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export interface Check {
  readonly id: string;
  readonly status: "SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO";
  readonly errorMessage?: string;
  readonly details?: { readonly untestable?: boolean };
}

export interface Run {
  /** Why the suite itself failed the run, if it did. */
  readonly failure: string | undefined;
  /** The checks of each scenario that ran, by its name. */
  readonly scenarios: ReadonlyMap<string, readonly Check[]>;
}

const run = promisify(execFile);

/** The server scenarios that a revision requires. */
export async function requiredScenarios(revision: string): Promise<string[]> {
  const file = import.meta.resolve(`@modelcontextprotocol/conformance/requirements/${revision}.yaml`);
  const list = (await readFile(new URL(file), "utf8")).match(/^server:\n((?: {2}- .+\n)+)/m)?.[1] ?? "";
  return list.match(/(?<=- ).+/g) ?? [];
}

export async function runSuite(url: string, revision: string): Promise<Run> {
  const folder = await mkdtemp(join(tmpdir(), "conformance-"));
  try {
    const args = ["server", "--url", url, "--requirements", revision, "--output-dir", folder];
    const failure = await run("conformance", args, { maxBuffer: Infinity }).then(
      () => undefined,
      (error: Error & { stdout: string }) => `${error.message}\n${error.stdout.slice(-4000)}`,
    );
    const scenarios = new Map<string, Check[]>();
    for (const entry of await readdir(folder)) {
      const name = entry.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, "");
      scenarios.set(name, JSON.parse(await readFile(join(folder, entry, "checks.json"), "utf8")));
    }
    return { failure, scenarios };
  } finally {
    await rm(folder, { recursive: true });
  }
}
