// Extraction can take seconds a megabyte. In a thread it holds up nothing and can be ended, and it has globals of its
// own: PDF.js needs `navigator`, which VS Code hides from extensions.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { EXTRACTORS } from "./extract-worker.mjs";

const EXTRACT_SECONDS = 30;
const MAX_HEAP_MEGABYTES = 1024;
/** Loading the libraries takes far longer than a usual page, so a thread waits this long for the next one. */
const IDLE_MS = 60_000;

type Extractors = typeof EXTRACTORS;

const idle = new Map<Worker, NodeJS.Timeout>();

export async function extract<Name extends keyof Extractors>(
  name: Name,
  input: Parameters<Extractors[Name]>[0],
  stop: AbortSignal,
): Promise<Awaited<ReturnType<Extractors[Name]>>> {
  const worker = takeIdle() ?? (await start());
  const timeout = AbortSignal.timeout(EXTRACT_SECONDS * 1000);
  worker.postMessage({ name, input });
  const [{ output, failure }] = await once(worker, "message", { signal: AbortSignal.any([stop, timeout]) }).catch(
    async (error) => {
      await worker.terminate();
      throw timeout.aborted ? new Error(`it took over ${EXTRACT_SECONDS} s`) : error;
    },
  );
  worker.unref();
  idle.set(worker, setTimeout(() => idle.delete(worker) && worker.terminate(), IDLE_MS).unref());
  if (failure !== undefined) throw new Error(failure);
  return output;
}

function takeIdle(): Worker | undefined {
  const [[worker, timer] = []] = idle;
  if (!worker) return undefined;
  idle.delete(worker);
  clearTimeout(timer);
  worker.ref();
  return worker;
}

async function start(): Promise<Worker> {
  const { WORKER_FILE } = await import("./extract-worker.mjs");
  const worker = new Worker(WORKER_FILE.startsWith("file:") ? new URL(WORKER_FILE) : WORKER_FILE, {
    workerData: { extracts: true },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MEGABYTES },
    // The libraries' logs must not reach the command line's own output.
    stdout: true,
    stderr: true,
  });
  return worker.on("error", () => idle.delete(worker));
}
