/** `oidc-provider` on loopback, with dynamic registration, and a user who signs in and consents. */

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type CryptoKey, exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import type { Server } from "./server.ts";

export const KEY_ID = "interop";
const SCOPES = ["notes.read", "notes.write"];

export interface AuthorizationServer extends Server {
  /** Its signing keys, for making tokens that it would not issue. */
  readonly keys: { privateKey: CryptoKey; publicKey: CryptoKey };
}

export async function startAuthorizationServer(): Promise<AuthorizationServer> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const keys = await generateKeyPair("RS256", { extractable: true });

  const provider = new Provider(origin, {
    jwks: { keys: [{ ...(await exportJWK(keys.privateKey)), kid: KEY_ID }] },
    cookies: { keys: [randomUUID()] },
    scopes: ["openid", "offline_access", ...SCOPES],
    // Clients register with the scopes of their first sign-in. Held to those, they could never step up.
    extraClientMetadata: {
      properties: ["scope"],
      validator(_context, _key, _value, metadata) {
        delete metadata.scope;
      },
    },
    ttl: { AccessToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience) => ({
          audience,
          scope: SCOPES.join(" "),
          accessTokenFormat: "jwt",
        }),
      },
    },
  });
  server.on("request", provider.callback());

  async function stop(): Promise<void> {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
  }
  return { origin, keys, stop };
}

/** Does in a browser's place what `user` would, and returns the query that the client is sent back with. */
export async function signIn(authorizationUrl: URL, user: string): Promise<URLSearchParams> {
  const cookies = new Map<string, string>();
  let url = authorizationUrl;
  let form: URLSearchParams | undefined;
  for (let step = 0; url.origin === authorizationUrl.origin; step++) {
    assert.ok(step < 10, "the sign-in does not end");
    const response = await fetch(url, {
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
      ...(form && { method: "POST", body: form }),
    });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.replace(/=.*/, ""), cookie.replace(/;.*/, ""));
    }
    const page = await response.text();
    const location = response.headers.get("location");
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    assert.ok(location || prompt, `${url} answered ${response.status}: ${page}`);
    form = prompt ? new URLSearchParams({ prompt, login: user, password: "any" }) : undefined;
    url = new URL(location ?? url, url);
  }
  assert.ok(url.searchParams.has("code"), `the sign-in failed: ${url.search}`);
  return url.searchParams;
}
