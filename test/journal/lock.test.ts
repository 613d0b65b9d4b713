import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { lockChat } from "../../src/core/journal/lock";
import { tempFolder } from "../support/folder";

function contender() {
  const child = spawn(process.execPath, ["--import", "tsx", join(import.meta.dirname, "lock-contender.ts")]);
  onTestFinished(() => void child.kill());
  const answers = createInterface({ input: child.stdout });
  return {
    pid: child.pid,
    async tryFor(folder: string): Promise<string> {
      child.stdin.write(`${folder}\n`);
      return (await once(answers, "line"))[0];
    },
    async die() {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
  };
}

/** A folder that this process has locked, with the owner's name then changed. */
function lockedAs(change: (name: string) => string): string {
  const folder = tempFolder();
  lockChat(folder);
  const [name = ""] = readdirSync(join(folder, "lock"));
  renameSync(join(folder, "lock", name), join(folder, "lock", change(name)));
  return folder;
}

test("two holders in one process exclude each other, and a second release frees nobody else's lock", () => {
  const folder = tempFolder();
  const first = lockChat(folder);
  expect(lockChat(folder)).toEqual({ heldBy: expect.stringContaining(`process ${process.pid} on `) });
  if ("release" in first) first.release();
  expect(readdirSync(folder)).toEqual([]);
  expect(lockChat(folder)).toHaveProperty("release");
  if ("release" in first) first.release();
  expect(lockChat(folder)).toHaveProperty("heldBy");
});

test("a dead owner's lock is taken over at once, by exactly one of the processes that race for it", async () => {
  const root = tempFolder();
  const folders = Array.from({ length: 150 }, (_, index) => join(root, String(index)));
  const [owner, ...racers] = [contender(), contender(), contender(), contender()];
  for (const folder of folders) await owner.tryFor(folder);
  for (const racer of racers) expect(await racer.tryFor(join(root, "0"))).toContain(`process ${owner.pid} on `);
  await owner.die();
  for (const folder of folders) {
    const answers = await Promise.all(racers.map((racer) => racer.tryFor(folder)));
    expect(answers.filter((answer) => answer === "won")).toHaveLength(1);
  }
});

test("a later process with the owner's id does not keep the lock alive", () => {
  expect(lockChat(lockedAs((name) => name.replace(/-\d+-/, "-1-")))).toHaveProperty("release");
});

test("a lock from another host is respected, with the way to lift it", () => {
  const folder = lockedAs((name) => name.replace(/@.*/, "@elsewhere"));
  expect(lockChat(folder)).toEqual({ heldBy: expect.stringMatching(/on elsewhere .*delete/) });
});
