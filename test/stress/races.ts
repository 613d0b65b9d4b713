import assert from "node:assert/strict";
import { chatFolder } from "../../src/core/journal/folders";
import { Cli } from "../support/cli";
import { hold, say, startFakeApi } from "../support/fake-api";
import { storedEntries, withScratch } from "./scratch";

const RACERS = 3;

/** In each round the chat's owner is killed, and several processes start at once to send to it. */
export async function races(path: string, rounds: number): Promise<void> {
  const api = await startFakeApi({ contextTokens: 1_000_000 });
  await withScratch(async ({ home, workspace }) => {
    const place = { path, home, workspace, url: api.url };
    let owner = new Cli(place, ["--json"]);
    let racers: Cli[] = [];
    try {
      await owner.send("Start.");
      const id = owner.events("chat")[0]?.id ?? assert.fail();
      const accepted = ["Start."];
      for (let round = 0; round < rounds; round++) {
        owner.child.kill("SIGKILL");
        await owner.exited;
        const reply = hold();
        api.options.reply = () => reply.reply;
        racers = Array.from({ length: RACERS }, () => new Cli(place, ["--json", "--resume", id]));
        const sent = await Promise.allSettled(
          racers.map((racer, index) => {
            racer.write(`Round ${round} from ${index}.`);
            return racer.until(() => racer.events("row").some(({ row }) => row.kind === "user"));
          }),
        );
        const winners = racers.filter((_, index) => sent[index]?.status === "fulfilled");
        assert.equal(winners.length, 1, "One process writes");
        owner = winners[0] as Cli;
        for (const loser of racers.filter((racer) => racer !== owner)) {
          assert.equal(await loser.exited, 1);
          assert.ok(loser.stderr.includes(`process ${owner.child.pid} on `), loser.stderr);
        }
        accepted.push(`Round ${round} from ${racers.indexOf(owner)}.`);
        reply.release(say("Done."));
        await owner.until(() => owner.events("turn_end").length > 0);
      }
      const entries = storedEntries(chatFolder(home, id));
      assert.deepEqual(
        entries.flatMap((entry) => (entry.type === "user" ? entry.text : [])),
        accepted,
      );
      assert.ok(
        entries.every((entry, index) => entry.id === index + 1),
        "Ids are in order",
      );
      assert.deepEqual(api.refusals(), []);
    } finally {
      await Promise.all([owner, ...racers].map((cli) => cli.finish()));
    }
  }).finally(() => api.close());
}
