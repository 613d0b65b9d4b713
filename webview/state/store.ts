import { computed, signal } from "@preact/signals";
import type { CompactOptions } from "../../src/core/view";
import type { Connection, ShownAsk } from "../../src/protocol";
import { call, showFailure } from "./host";
import { fromPage, type Transcript, withAgent, withEarlier } from "./transcript";

export const chat = signal<Transcript>(fromPage({ rows: [] }));
export const asks = signal<ShownAsk[]>([]);
/** Missing until the first snapshot. */
export const connection = signal<Connection>();

// Narrow views of `chat`, so that a streaming reply redraws nothing but its own row.
export const status = computed(() => chat.value.status);
export const chatId = computed(() => status.value?.id);
export const activity = computed(() => status.value?.activity ?? "idle");
export const readOnly = computed(() => status.value?.readOnly);
export const isEmpty = computed(() => chat.value.rows.length === 0 && chat.value.earlier === undefined);

export type Range = Pick<CompactOptions, "from" | "upTo">;

/** What covers the transcript. */
export const panel = signal<{ name: "context" | "memory" | "setup" } | { name: "preview"; range: Range }>();

/** Grows whenever the memory or the pins may have changed. */
export const memoryChanges = signal(0);

export function showPreview(range: Range = {}): void {
  panel.value = { name: "preview", range };
}

/** The open disclosures. They are kept here because a row's own state goes when it scrolls out of view. */
export const expanded = signal<ReadonlySet<string>>(new Set());

export function setExpanded(name: string, open: boolean): void {
  const names = new Set(expanded.peek());
  if (open) names.add(name);
  else names.delete(name);
  expanded.value = names;
}

export async function loadAgent(name: string): Promise<void> {
  const page = await call("agentRows", name);
  chat.value = withAgent(chat.value, name, fromPage(page));
}

/** Adds the page above the chat's first row, or a subagent's. */
export async function loadEarlier(agent?: string): Promise<void> {
  const held = () => (agent ? chat.value.agents[agent] : chat.value);
  const [id, before] = [chatId.value, held()?.earlier];
  if (before === undefined) return;
  const page = await (agent ? call("agentRows", agent, before) : call("earlierRows", before));
  const transcript = held();
  if (!transcript || id !== chatId.value) return;
  const longer = withEarlier(transcript, before, page);
  chat.value = agent ? withAgent(chat.value, agent, longer) : longer;
}

/** Where the transcript should scroll to. The list resets it once it is there. */
export const destination = signal<{ slot: string } | "end">();

/** Goes to the first row at or after a journal entry, loading pages as far back as that takes. */
export async function reveal(id: number): Promise<void> {
  try {
    while ((chat.value.earlier ?? 0) > id) await loadEarlier();
  } catch (error) {
    return showFailure(error);
  }
  const { rows } = chat.value;
  const row = rows.find((row) => row.id === id) ?? rows.find((row) => (row.id ?? 0) > id);
  panel.value = undefined;
  if (row) destination.value = { slot: row.slot };
}
