/** Each TypeScript client, over each transport, set up to answer questions and to hear of changes. */

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, type ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import { bearer, IDENTITY, type ToolClient } from "./clients.ts";

/** An endpoint, or a program to start. */
export type Target = URL | { command: string; args: string[] };

export interface User {
  readonly token?: string;
  answer(message: string): ElicitResult;
  hear(notification: { method: string; params?: Record<string, unknown> }): Promise<void>;
}

export interface Conversation {
  readonly client: ToolClient;
  /** Calls a tool without arguments, and returns its content. */
  call(name: string, onprogress?: (report: { progress: number }) => void): Promise<unknown>;
  /** Asks to hear of changes to the lists of tools and resources, and to one resource. */
  subscribe(uri: string): Promise<unknown>;
}

const capabilities = { elicitation: { form: {} } };

/** By the revision that each speaks. */
export const CONVERSATIONS: Record<string, (target: Target, user: User) => Promise<Conversation>> = {
  async "2026-07-28"(target, user) {
    const client = new Client(IDENTITY, {
      capabilities,
      versionNegotiation: { mode: { pin: "2026-07-28" } },
    });
    client.setRequestHandler("elicitation/create", ({ params }) => user.answer(params.message));
    client.fallbackNotificationHandler = user.hear;
    await client.connect(
      target instanceof URL
        ? new StreamableHTTPClientTransport(target, bearer(user.token))
        : new StdioClientTransport(target),
    );
    return {
      client,
      call: async (name, onprogress) => (await client.callTool({ name }, { onprogress })).content,
      subscribe: (uri) =>
        client.listen({ toolsListChanged: true, resourcesListChanged: true, resourceSubscriptions: [uri] }),
    };
  },

  async "2025-11-25"(target, user) {
    const client = new ClientV1(IDENTITY, { capabilities });
    client.setRequestHandler(ElicitRequestSchema, ({ params }) => user.answer(params.message));
    client.fallbackNotificationHandler = user.hear;
    // This client opens its stream in the background, and what is announced before then is lost.
    const streaming = Promise.withResolvers<void>();
    async function observe(url: string | URL, request?: RequestInit): Promise<Response> {
      const response = await fetch(url, request);
      if (request?.method === "GET") streaming.resolve();
      return response;
    }
    await client.connect(
      target instanceof URL
        ? new HttpV1(target, { fetch: observe, ...bearer(user.token) })
        : new StdioV1(target),
    );
    if (target instanceof URL) await streaming.promise;
    return {
      client,
      call: async (name, onprogress) => (await client.callTool({ name }, undefined, { onprogress })).content,
      subscribe: (uri) => client.subscribeResource({ uri }),
    };
  },
};
