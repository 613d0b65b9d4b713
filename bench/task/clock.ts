import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { replaceFile } from "../../src/core/workspace/replace-file";

const LIBRARY = "faketime/libfaketimeMT.so.1";
const MARGIN_MS = 20;

const libfaketime = (): string | undefined =>
  process.platform === "linux"
    ? ["/usr/lib", "/usr/lib64", ...readdirSync("/usr/lib").map((name) => `/usr/lib/${name}`)]
        .map((folder) => `${folder}/${LIBRARY}`)
        .find((path) => existsSync(path))
    : undefined;

export const canMoveClock = (): boolean => libfaketime() !== undefined;

/** The time of day as an agent sees it, which jumps over the user's breaks. Without libfaketime it does not. */
export class AgentClock {
  aheadS = 0;
  readonly env: Record<string, string>;

  constructor(private readonly file: string) {
    const library = libfaketime();
    writeFileSync(file, "+0");
    const options = { FAKETIME_CACHE_DURATION: "0", FAKETIME_DONT_FAKE_MONOTONIC: "1", NO_FAKE_STAT: "1" };
    this.env = library ? { LD_PRELOAD: library, FAKETIME_TIMESTAMP_FILE: file, ...options } : {};
  }

  async jump(seconds: number): Promise<void> {
    this.aheadS += seconds;
    // An agent that read the file half-written would see its clock go back.
    replaceFile(this.file, `+${this.aheadS}`);
    // The library reads the file again when the second changes.
    await sleep(1000 - (Date.now() % 1000) + MARGIN_MS);
  }
}
