import { describe, expect, test } from "vitest";
import { builtCli } from "../cli/harness";
import { badInput } from "./bad-input";
import { crashes } from "./crashes";
import { cutJournals, damagedLines } from "./damage";
import { fullDisk } from "./full-disk";
import { races } from "./races";

// Each of these throws at the first promise that is broken. `npm run stress` runs them at length.
const cli = builtCli();

test("a journal cut at any byte opens up to its last whole entry, with a notice", async () => {
  expect(await cutJournals(30, 1)).toBeGreaterThan(30);
});

test("a damaged line costs only itself, even the first", async () => {
  expect(await damagedLines(1, 1)).toBeGreaterThan(30);
});

test("of several processes that send to one chat, one writes and the others are told which", () => races(cli(), 3));

describe.skipIf(process.platform === "win32")("with a POSIX shell", () => {
  test("a chat killed at any moment reopens with every prompt, whole files and no tool run twice", async () => {
    expect((await crashes(cli(), 10, 1)).prompts).toBeGreaterThan(0);
  }, 180_000);

  test("huge, binary, endless and looping input is handled or refused in a small heap", async () => {
    await badInput(cli());
  });

  test("a full disk gets a clear message and harms nothing stored", () => fullDisk(cli(), 5, 1));
});
