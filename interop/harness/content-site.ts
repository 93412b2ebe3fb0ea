/** The content-site example, serving the documents in `interop/content`. */

import { join } from "node:path";
import { type Server, startServer } from "./server.ts";

export const ADMIN_TOKEN = "interop-admin";

export function startContentSite(): Promise<Server> {
  const content = join(import.meta.dirname, "../content");
  return startServer("content-site", ["--content", content, "--admin-token", ADMIN_TOKEN]);
}
