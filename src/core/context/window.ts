import type { Blobs } from "../journal/blobs";
import type { Entry, EntryOf } from "../journal/entries";
import type { RequestBlock, ToolCall } from "../models/messages";
import { Calibration } from "./calibration";
import {
  assistantItem,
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
  withoutImages,
  withoutThinking,
} from "./items";

/** Where an item stands in the conversation. A compaction stands where the entries that it replaced did. */
export const placeOf = ({ entry }: Item): number => (entry.type === "compaction" ? entry.from : entry.id);

/** What the model sees, as a fold over the journal's entries. It does no I/O but to load images. */
export class Window {
  items: Item[] = [];
  pins = new Set<number>();
  /** The calls of the last reply that have no result yet. */
  open = new Map<string, ToolCall>();
  calibration = new Calibration();
  /** The last block of the longest start that the server has been sent exactly as it is now. */
  cachedThrough: RequestBlock | undefined;
  /** Our estimate just after an undo, until the next reduction. */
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
        if (entry.pinned) this.pins.add(entry.target);
        else this.pins.delete(entry.target);
        break;
      case "limit":
        if (entry.count) this.calibration.observe(entry.count);
        break;
      case "undo":
        this.#reshape(entry, this.items);
        this.undoneAt = this.tokens;
        break;
      default:
        this.#reduce(entry);
    }
  }

  canClear(item: Item): item is ItemOf<"result"> {
    return isClearable(item) && !this.pins.has(item.entry.id);
  }

  #reduce(entry: Entry): void {
    const change = (through: number, smaller: (item: Item) => Item) =>
      this.#reshape(
        entry,
        this.items.map((item) => (item.entry.id <= through ? smaller(item) : item)),
      );
    if (entry.type === "clearing") change(entry.through, (item) => (this.canClear(item) ? stubOf(item) : item));
    else if (entry.type === "shed") change(entry.through, entry.what === "images" ? withoutImages : withoutThinking);
    else if (entry.type === "revision") change(entry.target, (item) => revised(item, entry));
    else if (entry.type === "compaction") {
      const before = this.items.filter((item) => placeOf(item) < entry.from);
      const after = this.items.filter((item) => placeOf(item) > entry.through);
      this.#reshape(entry, [...before, compactionItem(entry), ...after]);
    }
    if (entry.type === "clearing" || entry.type === "compaction") this.undoneAt = undefined;
  }

  #insert(item: Item, at = this.items.length): void {
    this.items.splice(at, 0, item);
    this.changedAt = item.entry.id;
  }

  /** Thinking is signed for the history before it, so any change but an append ends all of it. */
  #reshape({ id }: Entry, items: Item[]): void {
    const next = items.map(withoutThinking);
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
    this.#insert(changedMeanwhile ? withoutThinking(reply) : reply);
    this.open = new Map(reply.blocks.filter(isCall).map((call) => [call.id, call]));
  }

  #addResult(entry: EntryOf<"result">): void {
    const { id, at, tool, target, text } = entry;
    if (!this.open.delete(entry.callId))
      this.#insert(contextItem({ id, at, type: "context", source: "reminder", text: `${tool} ${target}\n${text}` }));
    // Results must come first in their message, though the user may have spoken in between.
    else this.#insert(resultItem(entry), this.items.findLastIndex((item) => isStepPart(item)) + 1);
  }
}

const isStepPart = ({ entry }: Item) => entry.type === "assistant" || entry.type === "result";

export const isOpening = ({ entry }: Item): boolean => entry.type === "context" && entry.opening === true;

export const lastBlock = (items: Item[]): RequestBlock | undefined =>
  items.findLast((item) => item.blocks.length > 0)?.blocks.at(-1);

function revised(item: Item, revision: EntryOf<"revision">): Item {
  const { id, at, type, target, ...changes } = revision;
  return item.entry.type === "compaction" && item.entry.id === target
    ? compactionItem({ ...item.entry, ...changes })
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
