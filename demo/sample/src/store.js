import { setTimeout as sleep } from "node:timers/promises";

const ROUND_TRIP_MS = 2;

/** Stands in for a remote key-value store: every call takes a moment, and there are no transactions. */
export class Store {
  #values = new Map();

  async get(key) {
    const value = structuredClone(this.#values.get(key));
    await sleep(ROUND_TRIP_MS);
    return value;
  }

  async set(key, value) {
    await sleep(ROUND_TRIP_MS);
    this.#values.set(key, structuredClone(value));
  }
}
