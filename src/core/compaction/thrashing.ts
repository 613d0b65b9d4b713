import type { Scope } from "../agent/scope";
import { type Item, is, isCall } from "../context/items";
import { blockText } from "../journal/entry-text";

const STRIKES = 3;

/** Notices when summary after summary is followed by a full context with the task no further on. */
export class ThrashWatch {
  #strikes = 0;
  #last: { id: number; calls: Set<string>; leftRoom: boolean } | undefined;

  constructor(private readonly scope: Scope) {}

  /** Call when a summary ends. `leftRoom`: it got the context below the start of reduction. */
  noteSummary(leftRoom: boolean): void {
    if (this.#last) this.#last.leftRoom = leftRoom;
  }

  /** Call when another summary is due. */
  isThrashing(): boolean {
    const { window, journal } = this.scope.state;
    const last = this.#last;
    const since = window.items.filter(({ entry }) => entry.id > (last?.id ?? 0));
    const calls = new Set(since.flatMap(({ blocks }) => blocks.filter(isCall).map(blockText)));
    const moved = since.some(isProgress) || [...calls].some((call) => !last?.calls.has(call));
    this.#strikes = last && (!moved || !last.leftRoom) ? this.#strikes + 1 : 0;
    this.#last = {
      id: journal.lastId,
      calls: new Set([...(moved ? [] : (last?.calls ?? [])), ...calls]),
      leftRoom: true,
    };
    return this.#strikes >= STRIKES;
  }

  reset(): void {
    this.#strikes = 0;
    this.#last = undefined;
  }
}

const isProgress = (item: Item) => is("user")(item) || (is("result")(item) && item.entry.facts?.changed !== undefined);
