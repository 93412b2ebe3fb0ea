/** Builds one of the workspace's servers and runs it on loopback for the length of a check. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const START_TIMEOUT_MS = 60_000;

export interface Server {
  /** Such as `http://127.0.0.1:41234`. */
  readonly origin: string;
  /** Ends the process and waits for it. */
  stop(): Promise<void>;
}

export interface Program extends Server {
  /** As `stop`, but with no chance to clean up. */
  kill(): Promise<void>;
}

/** Builds the binary that has its package's name, and returns its path. */
export function build(name: string): string {
  const args = ["build", "--package", name, "--bin", name, "--message-format", "json-render-diagnostics"];
  const output = execFileSync("cargo", args, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const messages: { executable?: string | null }[] = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const executable = messages.findLast((message) => message.executable)?.executable;
  if (!executable) throw new Error(`cargo built no binary for ${name}`);
  return executable;
}

/** Starts a server on a free port. It must take `--listen`, and print its URL once it listens. */
export async function startServer(name: string, args: readonly string[] = []): Promise<Program> {
  const child = spawn(build(name), ["--listen", "127.0.0.1:0", ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  // A check that crashes must not leave its server running.
  const orphaned = () => child.kill();
  process.once("exit", orphaned);
  child.once("exit", () => process.off("exit", orphaned));

  async function stop(): Promise<void> {
    child.kill();
    await exited;
  }

  async function kill(): Promise<void> {
    child.kill("SIGKILL");
    await exited;
  }

  const signal = AbortSignal.timeout(START_TIMEOUT_MS);
  const origin = await firstOrigin(createInterface({ input: child.stdout, signal }));
  if (!origin) {
    await stop();
    throw new Error(`${name} printed no URL before it ${signal.aborted ? "timed out" : "exited"}`);
  }
  // A full pipe would block the server.
  child.stdout.resume();
  return { origin, stop, kill };
}

async function firstOrigin(lines: AsyncIterable<string>): Promise<string | undefined> {
  for await (const line of lines) {
    const origin = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (origin) return origin;
  }
  return undefined;
}
