// A process that tries for the lock of each folder named on its input, says how it went, and never lets go.
import { createInterface } from "node:readline";
import { lockChat } from "../../src/core/journal/lock";

createInterface({ input: process.stdin }).on("line", (folder) => {
  const lock = lockChat(folder);
  console.log("heldBy" in lock ? lock.heldBy : "won");
});
