import assert from "node:assert/strict";
import { test } from "node:test";
import { BoxOffice } from "../src/box-office.js";
import { Store } from "../src/store.js";

// The name of a failing test says enough.
Error.stackTraceLimit = 0;

async function openShow(seats) {
  const office = new BoxOffice(new Store());
  await office.open("hamlet", seats);
  return office;
}

test("sells seats one after another until none is left", async () => {
  const office = await openShow(1);
  assert.equal(await office.reserve("hamlet", "a"), true);
  assert.equal(await office.reserve("hamlet", "b"), false);
});

test("never sells more seats than there are", async () => {
  const office = await openShow(3);
  const sold = await Promise.all(["a", "b", "c", "d", "e"].map((buyer) => office.reserve("hamlet", buyer)));
  assert.equal(sold.filter(Boolean).length, 3);
});

test("keeps a sale that is made during a cancellation", async () => {
  const office = await openShow(3);
  await office.reserve("hamlet", "a");
  await Promise.all([office.reserve("hamlet", "b"), office.cancel("hamlet", "a")]);
  assert.deepEqual(await office.buyers("hamlet"), ["b"]);
});
