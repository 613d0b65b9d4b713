import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { findProgram } from "../../scripts/editors/find-program";
import { CACHE } from "../../scripts/editors/profile";
import { tempFolder } from "../support/folder";
import { tinyModel } from "./tiny-model";

const PREFIX = join(CACHE, "llama.cpp");

/** Options for a test, which may have to install llama.cpp first. */
export const SLOW = { timeout: 600_000 };

/** The one on PATH, else one from conda-forge. */
function llamaServer(): string {
  const program = findProgram("llama-server") ?? join(PREFIX, "bin", "llama-server");
  if (existsSync(program)) return program;
  const conda = findProgram("micromamba", "mamba", "conda");
  if (!conda) throw new Error("Put llama-server on PATH, or install micromamba so that it can be fetched.");
  execFileSync(conda, ["create", "-qy", "-p", PREFIX, "--override-channels", "-c", "conda-forge", "llama.cpp=*=cpu*"]);
  return program;
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Serves the tiny model as "tiny" until the test finishes. Gives the base URL. */
export async function startLlama(contextTokens: number): Promise<string> {
  const model = join(tempFolder({ "tiny.gguf": tinyModel() }), "tiny.gguf");
  const port = await freePort();
  const flags = `--alias tiny --host 127.0.0.1 --port ${port} -c ${contextTokens} -np 1 -t 1 --offline`;
  const child = spawn(llamaServer(), ["-m", model, ...flags.split(" ")], {
    env: {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  let log = "";
  child.stderr.on("data", (data) => {
    log = (log + data).slice(-2000);
  });
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(async () => {
    const health = await fetch(`${url}/health`).catch(() => undefined);
    if (!health?.ok) throw new Error(`llama-server did not start:\n${log}`);
  }, 30_000);
  return url;
}
