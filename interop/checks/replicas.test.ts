/** The official TypeScript clients use two cms replicas behind nginx, while a replica or Redis dies. */

import assert from "node:assert/strict";
import { describe, type TestContext, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { CONVERSATIONS } from "../harness/conversation.ts";
import { ADMIN_TOKEN, type Fleet, startFleet, until } from "../harness/fleet.ts";
import { build, type Server } from "../harness/server.ts";

const HOME = "cms://pages/home";
const PAGE = { title: "Title", body: "Body" };

interface AuditRecord {
  number: number;
  name: string;
  outcome: string;
  arguments: { slug: string } | null;
}

/** Asks one replica's REST API, past nginx. */
function rest(replica: Server, method: string, path: string): Promise<Response> {
  const headers = { Authorization: `Bearer ${ADMIN_TOKEN}` };
  return fetch(new URL(path, replica.origin), { method, headers });
}

/** The slug of each draft whose method was started, by the audit table. */
async function draftsRun(replica: Server, query = ""): Promise<string[]> {
  const records = (await (
    await rest(replica, "GET", `/api/audit?limit=1000${query}`)
  ).json()) as AuditRecord[];
  const last = records.at(-1);
  if (!last) return [];
  const started = records.filter(
    ({ name, outcome }) => name === "content_page_draft" && outcome === "started",
  );
  const earlier = await draftsRun(replica, `&before=${last.number}`);
  return [...earlier, ...started.map((record) => record.arguments?.slug ?? "")];
}

// Outside the time that a test may take.
build("cms");

for (const [revision, converse] of Object.entries(CONVERSATIONS)) {
  async function connect(context: TestContext, fleet: Fleet) {
    const [questions, changes]: [string[], unknown[]] = [[], []];
    const { client, subscribe } = await converse(fleet.url, {
      token: ADMIN_TOKEN,
      answer(message) {
        questions.push(message);
        return { action: "accept", content: { confirm: true } };
      },
      async hear({ method, params }) {
        if (method === "notifications/resources/updated") changes.push(params?.uri);
      },
    });
    context.after(() => client.close());

    /** Gives `ok`, or the code of the server's refusal. */
    async function call(action: string, args: Record<string, unknown>): Promise<string> {
      try {
        const result = await client.callTool({ name: `content_page_${action}`, arguments: args });
        assert.ok(!result.isError, JSON.stringify(result));
        return "ok";
      } catch (error) {
        const code = (error as { data?: { code?: unknown } }).data?.code;
        if (typeof code === "string" && code.startsWith("MCP_")) return code;
        throw error;
      }
    }

    async function publishHome(): Promise<void> {
      assert.equal(await call("draft", { slug: "home", ...PAGE }), "ok");
      assert.equal(await call("publish", { slug: "home" }), "ok");
    }
    return { call, publishHome, subscribe, questions, changes };
  }

  describe(`revision ${revision}`, { timeout: 300_000 }, () => {
    test("a question is asked by one replica and answered at the other", async (context) => {
      const fleet = await startFleet(context);
      const { call, publishHome, questions } = await connect(context, fleet);
      await publishHome();
      const before = (await fleet.routes()).length;

      assert.equal(await call("delete", { slug: "home" }), "ok");
      assert.deepEqual(questions, ['Delete the page "Title" (home) for good?']);
      assert.equal((await rest(fleet.replicas[0], "GET", "/api/pages/home")).status, 404);
      await until("both requests are logged", async () => (await fleet.routes()).length >= before + 2);
      assert.equal(new Set((await fleet.routes()).slice(-2)).size, 2);
    });

    test("a change at either replica is heard", async (context) => {
      const fleet = await startFleet(context);
      const { publishHome, subscribe, changes } = await connect(context, fleet);
      await publishHome();
      await subscribe(HOME);
      for (const [earlier, replica] of fleet.replicas.entries()) {
        assert.ok((await rest(replica, "POST", "/api/pages/home/publish")).ok);
        await until("the change is heard", () => changes.length > earlier);
      }
      assert.deepEqual(changes, [HOME, HOME]);
    });

    test("a budget of 15 admits 15 across both", async (context) => {
      const fleet = await startFleet(context, 15);
      const { call } = await connect(context, fleet);
      const outcomes = await Promise.all(Array.from({ length: 40 }, () => call("list", {})));
      assert.deepEqual(outcomes.sort(), [...Array(25).fill("MCP_RATE_LIMITED"), ...Array(15).fill("ok")]);
      assert.equal(new Set((await fleet.routes()).slice(-40)).size, 2);
    });

    test("the client carries on when the replica that it met first is killed", async (context) => {
      const fleet = await startFleet(context);
      const { call, publishHome, subscribe, changes, questions } = await connect(context, fleet);
      await publishHome();
      await subscribe(HOME);
      await fleet.replicas[0].kill();

      // An older client's subscription is in its session, and it opens a new stream by itself.
      if (revision === "2026-07-28") await subscribe(HOME);
      await until("a change is heard", async () => {
        await publishHome();
        return changes.length > 0;
      });
      assert.equal(await call("delete", { slug: "home" }), "ok");
      assert.equal(questions.length, 1);
    });

    test("across a restart of Redis, each acknowledged write has run once", async (context) => {
      const fleet = await startFleet(context);
      const { call } = await connect(context, fleet);
      const acknowledged: string[] = [];
      let [refusals, writing] = [0, true];

      /** Drafts one page after another, and repeats each that is refused. */
      async function write(writer: string): Promise<void> {
        for (let page = 0; writing; ) {
          const slug = `${writer}-${page}`;
          const outcome = await call("draft", { slug, ...PAGE });
          if (outcome === "ok") {
            acknowledged.push(slug);
            page += 1;
          } else {
            assert.equal(outcome, "MCP_UNAVAILABLE");
            refusals += 1;
          }
          await setTimeout(20);
        }
      }

      async function outage(): Promise<void> {
        await until("writes are under way", () => acknowledged.length >= 20);
        await fleet.killRedis();
        await until("writes are refused", () => refusals >= 12);
        const before = acknowledged.length;
        await fleet.restartRedis();
        await until("writes go on", () => acknowledged.length >= before + 20);
        for (const replica of fleet.replicas) {
          await until("both are back", async () => (await rest(replica, "GET", "/api/pages")).ok);
        }
      }

      const writers = ["a", "b", "c", "d"].map(write);
      await Promise.all([...writers, outage().finally(() => (writing = false))]);
      context.diagnostic(`${acknowledged.length} writes acknowledged, ${refusals} refused`);
      assert.deepEqual((await draftsRun(fleet.replicas[0])).sort(), acknowledged.sort());
      for (const slug of acknowledged) assert.equal(await call("get", { slug }), "ok");
    });
  });
}
