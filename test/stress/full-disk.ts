import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chatFolder, chatIds } from "../../src/core/journal/folders";
import { JOURNAL_FILE } from "../../src/core/journal/journal";
import { Cli } from "../support/cli";
import { call, say, startFakeApi, together } from "../support/fake-api";
import { assertWholeBlobs, seeded, withScratch } from "./scratch";

const BLOCK = 512;
const FLAGS = ["--json", "--permission-mode", "auto"];

/** Each round lets files grow only to a random size, so that some write comes up short as it does on a full disk. */
export async function fullDisk(path: string, rounds: number, seed: number): Promise<void> {
  const random = seeded(seed);
  for (let round = 0; round < rounds; round++) {
    const api = await startFakeApi({ contextTokens: 100_000 });
    await withScratch(async ({ home, workspace }) => {
      const place = { path, home, workspace, url: api.url };
      const large = `old\n${"a line of the user's only copy\n".repeat(2000)}`;
      writeFileSync(join(workspace, "large.txt"), large);
      await new Cli(place, [...FLAGS, "-p", "Start."]).finish();
      const file = join(chatFolder(home, chatIds(home)[0] ?? ""), JOURNAL_FILE);
      const stored = readFileSync(file, "utf8");

      const actions = [
        call("run_command", { command: "seq 20000" }),
        call("edit_file", { path: "large.txt", old_text: "old", new_text: "new" }),
        call("list_files"),
      ];
      api.options.reply = () => together(say("Working on it. ".repeat(random(60) + 1)), actions[random(3)] ?? say(""));
      const blocks = Math.floor(statSync(file).size / BLOCK) + (round === 0 ? 0 : random(16));
      const through = ["sh", "-c", `ulimit -f ${blocks} && exec "$@"`, "sh"];
      const limited = new Cli({ ...place, through }, [...FLAGS, "--continue"]);
      limited.write("Work.");
      const { code, stderr } = await limited.finish();
      assert.match(limited.events("turn_end")[0]?.error ?? stderr, /could not be saved in .*: .*(too large|EFBIG)/);
      assert.deepEqual({ code, stderr }, { code: 1, stderr: "" });

      assert.ok(readFileSync(file, "utf8").startsWith(stored) && readFileSync(file, "utf8").endsWith("}\n"));
      assert.ok(readFileSync(join(workspace, "large.txt"), "utf8") === large, "The user's file was harmed");
      assertWholeBlobs(home);
      api.options.reply = undefined;
      assert.equal((await new Cli(place, ["--continue", "-p", "Go on."]).finish()).code, 0);
      assert.deepEqual(api.refusals(), []);
    }).finally(() => api.close());
  }
}
