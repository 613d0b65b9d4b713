import type { Blobs } from "../journal/blobs";
import type { Entry, EntryOf, Part } from "../journal/entries";
import type { RequestBlock, ToolCall } from "../models/messages";
import { Calibration } from "./calibration";
import {
  assistantItem,
  clearedStep,
  compactionItem,
  contextItem,
  type Item,
  type ItemOf,
  is,
  isCall,
  isClearable,
  resultItem,
  stubOf,
  tokensOf,
  userItem,
  withoutMedia,
  withoutReasoning,
} from "./items";

/** Where an item stands in the conversation. A compaction stands where the entries that it replaced did. */
export const placeOf = (item: Item): number =>
  isOpening(item) ? 0 : item.entry.type === "compaction" ? item.entry.from : item.entry.id;

/** What the model sees, built by applying the journal's entries in order. It does no I/O but to load images. */
export class Window {
  items: Item[] = [];
  pins = new Set<number>();
  /** What the user has added to the memory, reworded or retired, oldest first. */
  corrections: EntryOf<"memory">[] = [];
  /** The calls of the last reply that have no result yet. */
  open = new Map<string, ToolCall>();
  calibration = new Calibration();
  /** The last block of the longest start that the server has been sent exactly as it is now. */
  cachedThrough: RequestBlock | undefined;
  /** Our estimate just after an undo, until the next compaction. */
  undoneAt: number | undefined;
  /** The last entry that changed what is sent. */
  changedAt = 0;

  constructor(private readonly blobs: Blobs) {}

  get tokens(): number {
    return tokensOf(this.items);
  }

  get compactions(): ItemOf<"compaction">[] {
    return this.items.filter(is("compaction"));
  }

  /** A copy with one more entry, to see what that would do. */
  with(entry: Entry): Window {
    const copy = Object.assign(new Window(this.blobs), this);
    [copy.items, copy.pins, copy.open] = [[...this.items], new Set(this.pins), new Map(this.open)];
    copy.calibration = Object.assign(new Calibration(), this.calibration);
    copy.apply(entry);
    return copy;
  }

  /** The caller leaves out what was undone or rewound. */
  apply(entry: Entry): void {
    switch (entry.type) {
      case "user":
        this.#insert(userItem(entry, this.blobs));
        break;
      case "context":
        this.#insert(contextItem(entry), entry.opening && this.items.findLastIndex(isOpening) + 1);
        break;
      case "assistant":
        this.#addReply(entry);
        break;
      case "result":
        this.#addResult(entry);
        break;
      case "pin":
        this.#pin(entry);
        break;
      case "memory":
        this.corrections = [...this.corrections, entry];
        break;
      case "chat":
        this.#reshape(entry, this.items);
        this.cachedThrough = undefined;
        break;
      case "limit":
        if (entry.count) this.calibration.observe(entry.count);
        break;
      case "undo":
        this.#reshape(entry, this.items);
        this.undoneAt = this.tokens;
        break;
      default:
        this.#shrink(entry);
    }
  }

  canClear(item: Item): item is ItemOf<"result"> {
    return isClearable(item) && !this.pins.has(item.entry.id);
  }

  #shrink(entry: Entry): void {
    const change = (through: number, smaller: (item: Item) => Item) =>
      this.#reshape(
        entry,
        this.items.map((item) => (item.entry.id <= through ? smaller(item) : item)),
      );
    if (entry.type === "clearing") this.#reshape(entry, this.#cleared(entry));
    else if (entry.type === "shed") change(entry.through, entry.what === "images" ? withoutMedia : withoutReasoning);
    else if (entry.type === "revision") change(entry.target, (item) => revised(item, entry));
    else if (entry.type === "compaction") {
      const before = this.items.filter((item) => placeOf(item) < entry.from);
      const after = this.items.filter((item) => placeOf(item) > entry.through);
      this.#reshape(entry, [...before, ...this.#withoutUnpinned(compactionItem(entry)), ...after]);
    }
    if (entry.type === "clearing" || entry.type === "compaction") this.undoneAt = undefined;
  }

  #cleared({ through, spared = [], steps = [], files }: EntryOf<"clearing">): Item[] {
    const [whole, kept] = [new Set(steps), new Set(spared)];
    return stepsOf(this.items).flatMap((step) => {
      const [reply, ...results] = step;
      if (reply && is("assistant")(reply) && whole.has(reply.entry.id)) {
        const entries = results.filter(is("result")).map(({ entry }) => entry);
        return [
          clearedStep(reply, entries),
          ...entries.map((entry): Item => ({ entry, blocks: [], tokens: 0, cleared: true })),
        ];
      }
      const goes = (item: Item) => item.entry.id <= through && !kept.has(item.entry.id);
      return step.map((item) => {
        if (files && is("compaction")(item) && item.entry.through <= through) return withoutFiles(item);
        return goes(item) && this.canClear(item) ? stubOf(item) : item;
      });
    });
  }

  #pin(entry: EntryOf<"pin">): void {
    if (entry.pinned) return void this.pins.add(entry.target);
    this.pins.delete(entry.target);
    const next = this.items.flatMap((item) => this.#withoutUnpinned(item));
    if (next.length < this.items.length || next.some((item, at) => item !== this.items[at])) this.#reshape(entry, next);
  }

  /** A copy that was made for a pin goes with the pin. */
  #withoutUnpinned(item: Item): Item[] {
    const { entry } = item;
    const unpinned = (ids?: number[]) => ids?.every((id) => !this.pins.has(id));
    if (entry.type === "context") return entry.source === "pin" && unpinned(entry.names?.map(Number)) ? [] : [item];
    const goes = (part: Part) => part.kind === "pins" && unpinned(part.holds);
    if (entry.type !== "compaction" || !entry.parts.some(goes)) return [item];
    const parts = entry.parts.flatMap((part): Part[] => {
      if (!goes(part)) return [part];
      return part.unpinned ? [{ kind: "dialogue", text: part.unpinned }] : [];
    });
    return [compactionItem({ ...entry, parts })];
  }

  #insert(item: Item, at = this.items.length): void {
    this.items.splice(at, 0, item);
    this.changedAt = item.entry.id;
  }

  /** Reasoning is signed for the history before it, so any change but an append ends all of it. */
  #reshape({ id }: Entry, items: Item[]): void {
    const next = items.map(withoutReasoning);
    const firstChanged = next.findIndex((item, at) => item !== this.items[at]);
    if (firstChanged >= 0) this.cachedThrough = lastBlock(next.slice(0, firstChanged));
    this.items = next;
    this.changedAt = id;
    this.calibration.outdate();
  }

  #addReply(entry: EntryOf<"assistant">): void {
    // Only a damaged line leaves a call unanswered this late.
    for (const call of this.open.values()) this.#addResult({ ...interrupted(call), id: entry.id - 1, at: entry.at });
    const reply = assistantItem(entry);
    const changedMeanwhile = this.changedAt > entry.after;
    this.calibration.observeReply(entry);
    if (changedMeanwhile) this.calibration.outdate();
    else this.cachedThrough = lastBlock(this.items);
    this.#insert(changedMeanwhile ? withoutReasoning(reply) : reply);
    this.open = new Map(reply.blocks.filter(isCall).map((call) => [call.id, call]));
  }

  #addResult(entry: EntryOf<"result">): void {
    const { id, at, tool, target, text } = entry;
    if (!this.open.delete(entry.callId))
      this.#insert(contextItem({ id, at, type: "context", source: "reminder", text: `${tool} ${target}\n${text}` }));
    // Results must come first in their message, though the user may have spoken in between.
    else this.#insert(resultItem(entry, this.blobs), this.items.findLastIndex((item) => isStepPart(item)) + 1);
  }
}

const isStepPart = ({ entry }: Item) => entry.type === "assistant" || entry.type === "result";

/** Groups each reply with its results. Any other item stands alone. */
export function stepsOf(items: Item[]): Item[][] {
  const steps: Item[][] = [];
  for (const item of items) {
    if (is("result")(item) && steps.length > 0) steps.at(-1)?.push(item);
    else steps.push([item]);
  }
  return steps;
}

export const isOpening = ({ entry }: Item): boolean => entry.type === "context" && entry.opening === true;

export const lastBlock = (items: Item[]): RequestBlock | undefined =>
  items.findLast((item) => item.blocks.length > 0)?.blocks.at(-1);

function withoutFiles(item: ItemOf<"compaction">): Item {
  const parts = item.entry.parts.filter(({ kind }) => kind !== "files");
  return parts.length < item.entry.parts.length ? compactionItem({ ...item.entry, parts }) : item;
}

function revised(item: Item, { target, summary, carried, parts }: EntryOf<"revision">): Item {
  const { entry } = item;
  return entry.type === "compaction" && entry.id === target
    ? compactionItem({ ...entry, summary, carried, parts })
    : item;
}

export const interrupted = (call: ToolCall) =>
  ({
    type: "result",
    callId: call.id,
    tool: call.name,
    target: "",
    outcome: "interrupted",
    text: "This call was interrupted, and its effect is unknown. Check before you repeat it.",
  }) as const;
