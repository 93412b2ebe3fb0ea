/** A host of MCP Apps, on the extension's own bridge. It is bundled, and runs in the browser. */

import type { CallToolResult } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

export interface Host {
  readonly bridge: AppBridge;
  /** Resolves to the first link that the view asks to have opened. */
  readonly opened: Promise<string>;
}

export interface Call {
  readonly html: string;
  readonly input: Record<string, unknown>;
  readonly result: CallToolResult;
}

declare global {
  var host: Host;
  var present: (call: Call) => Promise<void>;
}

globalThis.present = async ({ html, input, result }) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox.add("allow-scripts");
  frame.style.cssText = "width: 100%; height: 1px; border: 0";
  const view = frame.contentWindow as Window;

  const bridge = new AppBridge(null, { name: "inlay-interop", version: "1.0.0" }, { openLinks: {} });
  const [ready, opened] = [Promise.withResolvers(), Promise.withResolvers<string>()];
  bridge.addEventListener("initialized", ready.resolve);
  bridge.addEventListener("sizechange", ({ height }) => frame.style.setProperty("height", `${height}px`));
  bridge.onopenlink = async ({ url }) => {
    opened.resolve(url);
    return {};
  };
  globalThis.host = { bridge, opened: opened.promise };

  await bridge.connect(new PostMessageTransport(view, view));
  frame.srcdoc = html;
  await ready.promise;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};
