import { spawn } from "node:child_process";
import { once } from "node:events";
import { startCodeServer } from "./code-server";
import { hasDisplay } from "./desktop";
import { findProgram } from "./find-program";
import type { Launch } from "./profile";

/** Resolves once `signal` aborts. */
export async function openInBrowser(launch: Launch): Promise<void> {
  const server = await startCodeServer(launch);
  console.log(`\nOpen this in a browser. Ctrl+C finishes.\n\n  ${server.url}\n`);
  const opener = hasDisplay() && findProgram(process.platform === "darwin" ? "open" : "xdg-open");
  if (opener) spawn(opener, [server.url], { stdio: "ignore", detached: true }).unref();
  if (!launch.signal.aborted) await once(launch.signal, "abort");
  await server.stop();
}
