/** The official TypeScript clients sign in to the oauth example through a real authorization server. */

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import {
  Client,
  type OAuthDiscoveryState,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { UnauthorizedError as UnauthorizedErrorV1 } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import { decodeJwt, exportSPKI, generateKeyPair, type JWTPayload, SignJWT, UnsecuredJWT } from "jose";
import { KEY_ID, signIn, startAuthorizationServer } from "../harness/authorization-server.ts";
import type { ToolClient } from "../harness/clients.ts";
import { startServer } from "../harness/server.ts";

const IDENTITY = { name: "inlay-interop", version: "1.0.0" };

const issuer = await startAuthorizationServer();
after(issuer.stop);
const notes = await startServer("oauth", ["--issuer", issuer.origin, "--initial-scopes", "notes.read"]);
after(notes.stop);
const endpoint = new URL("/mcp", notes.origin);

/** What an application stores for the client. It starts out knowing nothing of the authorization server. */
class Storage {
  // Never fetched: `signIn` stops at the redirect to it.
  readonly redirectUrl = "http://127.0.0.1/callback";
  readonly clientMetadata = { redirect_uris: [this.redirectUrl], token_endpoint_auth_method: "none" };
  #client: OAuthClientInformationMixed | undefined;
  #tokens: OAuthTokens | undefined;
  #discovered: OAuthDiscoveryState | undefined;
  #verifier = "";
  #opened: URL[] = [];

  clientInformation(): OAuthClientInformationMixed | undefined {
    return this.#client;
  }
  saveClientInformation(client: OAuthClientInformationMixed): void {
    this.#client = client;
  }
  discoveryState(): OAuthDiscoveryState | undefined {
    return this.#discovered;
  }
  saveDiscoveryState(state: OAuthDiscoveryState): void {
    this.#discovered = state;
  }
  tokens(): OAuthTokens | undefined {
    return this.#tokens;
  }
  saveTokens(tokens: OAuthTokens): void {
    this.#tokens = tokens;
  }
  codeVerifier(): string {
    return this.#verifier;
  }
  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }
  redirectToAuthorization(url: URL): void {
    this.#opened.push(url);
  }

  /** Signs in at the one page that the client has asked to open. */
  signInAs(user: string): Promise<URLSearchParams> {
    const [url, ...others] = this.#opened.splice(0);
    assert.ok(url && others.length === 0);
    assert.equal(url.origin, issuer.origin);
    return signIn(url, user);
  }

  grantedScopes(): string[] {
    const claims = decodeJwt(this.#tokens?.access_token ?? "");
    assert.equal(claims.aud, endpoint.href);
    return String(claims.scope).split(" ").sort();
  }
}

interface Attempt {
  readonly client: ToolClient;
  connect(): Promise<void>;
  finishAuth(callback: URLSearchParams): Promise<void>;
}

const CLIENTS = [
  {
    label: "@modelcontextprotocol/client",
    user: "user-1",
    unauthorized: UnauthorizedError,
    prepare(authProvider: Storage): Attempt {
      const client = new Client(IDENTITY, { versionNegotiation: { mode: "auto" } });
      const transport = new StreamableHTTPClientTransport(endpoint, { authProvider });
      return {
        client,
        connect: () => client.connect(transport),
        finishAuth: (query) => transport.finishAuth(query),
      };
    },
  },
  {
    label: "@modelcontextprotocol/sdk",
    user: "user-2",
    unauthorized: UnauthorizedErrorV1,
    prepare(authProvider: Storage): Attempt {
      const client = new ClientV1(IDENTITY);
      const transport = new TransportV1(endpoint, { authProvider });
      return {
        client,
        connect: () => client.connect(transport),
        finishAuth: (query) => transport.finishAuth(query.get("code") ?? ""),
      };
    },
  },
];

for (const { label, user, unauthorized, prepare } of CLIENTS) {
  test(`${label} starts from a 401, signs in, calls a tool and steps up`, async (context) => {
    const storage = new Storage();
    const refused = prepare(storage);
    await assert.rejects(refused.connect(), unauthorized);
    await refused.finishAuth(await storage.signInAs(user));
    assert.deepEqual(storage.grantedScopes(), ["notes.read"]);

    const { client, connect, finishAuth } = prepare(storage);
    await connect();
    context.after(() => client.close());
    const listed = async () => (await client.listTools()).tools.map((tool) => tool.name).sort();
    const read = async () => (await client.callTool({ name: "read_note", arguments: {} })).content;
    const write = () => client.callTool({ name: "write_note", arguments: { text: "Buy milk" } });
    assert.deepEqual(await listed(), ["read_note"]);

    await assert.rejects(write(), unauthorized);
    assert.deepEqual(await read(), [{ type: "text", text: `${user} has no note yet` }]);
    await finishAuth(await storage.signInAs(user));
    assert.deepEqual(storage.grantedScopes(), ["notes.read", "notes.write"]);

    assert.ok(!(await write()).isError);
    assert.deepEqual(await read(), [{ type: "text", text: "Buy milk" }]);
    assert.deepEqual(await listed(), ["read_note", "write_note"]);
  });
}

describe("tokens", () => {
  const now = Math.floor(Date.now() / 1000);
  const good = { iss: issuer.origin, aud: endpoint.href, sub: "user-3", scope: "notes.read", exp: now + 600 };

  function sign(
    claims: JWTPayload,
    key: Parameters<SignJWT["sign"]>[0] = issuer.keys.privateKey,
    alg = "RS256",
  ) {
    return new SignJWT({ ...good, ...claims }).setProtectedHeader({ alg, kid: KEY_ID }).sign(key);
  }

  function call(token: string, url = endpoint): Promise<Response> {
    return fetch(url, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "read_note" } }),
    });
  }

  test("the one that the others differ from is accepted", async () => {
    assert.match(await (await call(await sign({}))).text(), /user-3 has no note yet/);
  });

  const bad: [name: string, reason: RegExp, make: () => Promise<string>][] = [
    ["expired", /expired/, () => sign({ exp: now - 600 })],
    ["not yet valid", /not valid yet/, () => sign({ nbf: now + 300 })],
    ["for another audience", /audience/, () => sign({ aud: `${notes.origin}/other` })],
    ["of another issuer", /issuer/, () => sign({ iss: `${issuer.origin}/other` })],
    [
      "signed by another key",
      /not signed/,
      async () => sign({}, (await generateKeyPair("RS256")).privateKey),
    ],
    ["unsigned", /algorithm/, async () => new UnsecuredJWT(good).encode()],
    [
      "signed with the public key as an HMAC secret",
      /algorithm/,
      async () => sign({}, new TextEncoder().encode(await exportSPKI(issuer.keys.publicKey)), "HS256"),
    ],
  ];
  for (const [name, reason, make] of bad) {
    test(`one that is ${name} is refused`, async () => {
      const response = await call(await make());
      const challenge = response.headers.get("www-authenticate") ?? "";
      assert.equal(response.status, 401);
      assert.match(challenge, /error="invalid_token"/);
      assert.match(challenge, reason);
    });
  }

  test("none is accepted, and none is called bad, while the keys cannot be fetched", async (context) => {
    const gone = await startAuthorizationServer();
    context.after(gone.stop);
    const server = await startServer("oauth", ["--issuer", gone.origin]);
    context.after(server.stop);
    await gone.stop();

    const url = new URL("/mcp", server.origin);
    const response = await call(await sign({ iss: gone.origin, aud: url.href }, gone.keys.privateKey), url);
    assert.equal(response.status, 503);
    assert.equal(response.headers.get("www-authenticate"), null);
  });
});
