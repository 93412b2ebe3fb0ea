/** The content-site example, serving the documents in `interop/content` or a folder of a check's own. */

import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Server, startServer } from "./server.ts";

export const ADMIN_TOKEN = "interop-admin";

export function startContentSite(content = join(import.meta.dirname, "../content")): Promise<Server> {
  return startServer("content-site", ["--content", content, "--admin-token", ADMIN_TOKEN]);
}

/** A folder of these files, whose removal is given to `after`. */
export async function folderOf(
  after: (remove: () => Promise<void>) => void,
  files: Record<string, string>,
): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "content-"));
  after(() => rm(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}
