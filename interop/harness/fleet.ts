/** Two replicas of the cms example, with a Redis and an nginx of their own, all on loopback. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Program, startServer } from "./server.ts";

export const ADMIN_TOKEN = "interop-admin";
const PATIENCE_MS = 30_000;

export interface Fleet {
  /** The MCP endpoint, at nginx. */
  readonly url: URL;
  /** nginx sends its first request to the first. */
  readonly replicas: readonly [Program, Program];
  /** The replica that served each POST that has ended. */
  routes(): Promise<string[]>;
  killRedis(): Promise<void>;
  restartRedis(): Promise<void>;
}

/** Waits until `condition` holds. */
export async function until(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await setTimeout(50);
  }
}

/** Starts a fleet that lasts as long as the test. */
export async function startFleet(context: TestContext, callsPerMinute = 100_000): Promise<Fleet> {
  const folder = await mkdtemp(join(tmpdir(), "fleet-"));
  const cleanUps = [() => rm(folder, { recursive: true })];
  context.after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  });

  /** Starts a program that is ready once its `file` matches `ready`, and returns what kills it. */
  async function daemon(command: string, file: string, ready: RegExp): Promise<() => Promise<void>> {
    const [name = "", ...args] = command.split(" ");
    await writeFile(join(folder, file), "");
    // Debian keeps nginx where only root's PATH looks.
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };
    const child = spawn(name, args, { cwd: folder, env, stdio: ["ignore", "ignore", "inherit"] });
    await once(child, "spawn");
    const exited = once(child, "exit");
    async function kill(): Promise<void> {
      child.kill("SIGKILL");
      await exited;
    }
    cleanUps.push(kill);
    await until(`${name} listens`, async () => ready.test(await readFile(join(folder, file), "utf8")));
    return kill;
  }

  const redisPort = await freePort();
  const redis = `redis-server --bind 127.0.0.1 --port ${redisPort} --logfile redis.log --appendonly yes`;
  const startRedis = () => daemon(redis, "redis.log", /Ready to accept connections/);
  let killRedis = await startRedis();

  async function startReplica(): Promise<Program> {
    const replica = await startServer("cms", [
      `--database=${join(folder, "cms.sqlite")}`,
      `--redis=redis://127.0.0.1:${redisPort}`,
      `--admin-token=${ADMIN_TOKEN}`,
      `--signing-key=${"k".repeat(32)}`,
      `--calls-per-minute=${callsPerMinute}`,
    ]);
    cleanUps.push(replica.stop);
    return replica;
  }
  const replicas = [await startReplica(), await startReplica()] as const;

  const url = new URL(`http://127.0.0.1:${await freePort()}/mcp`);
  await writeFile(join(folder, "nginx.conf"), await nginxConfiguration(url, replicas));
  await daemon("nginx -p . -c nginx.conf -e stderr", "nginx.pid", /\d/);

  return {
    url,
    replicas,
    routes: async () => (await readFile(join(folder, "routes.log"), "utf8")).match(/(?<=^POST ).*/gm) ?? [],
    killRedis: () => killRedis(),
    async restartRedis() {
      killRedis = await startRedis();
    },
  };
}

/** The manual's own, with this fleet's addresses. One process makes the round robin strict. */
async function nginxConfiguration(url: URL, [first, second]: Fleet["replicas"]): Promise<string> {
  const manual = await readFile(join(import.meta.dirname, "../../docs/deploying.md"), "utf8");
  const hosts: Record<string, string> = {
    "127.0.0.1:8080": url.host,
    "127.0.0.1:3001": new URL(first.origin).host,
    "127.0.0.1:3002": new URL(second.origin).host,
  };
  const site = manual.match(/```nginx\n(.*?)```/s)?.[1]?.replace(/127\.0\.0\.1:\d+/g, (host) => {
    if (!hosts[host]) throw new Error(`the manual's nginx configuration has the unknown address ${host}`);
    return hosts[host];
  });
  if (!site) throw new Error("the manual has no nginx configuration");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  return `
    daemon off;
    master_process off;
    pid nginx.pid;
    events {}
    http {
      log_format routes '$request_method $upstream_addr';
      access_log routes.log routes;
      ${temporary.map((name) => `${name}_temp_path ${name};`).join("\n")}
      ${site}
    }`;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
