import type { Entry } from "./entries";

/** Format 1 stored thinking as the Messages API sends it. */
export function migrate(entry: Entry): Entry {
  if (entry.type !== "assistant") return entry;
  const content = entry.content.map((block) => {
    if (!block.type.endsWith("thinking")) return block;
    const { thinking = "", ...data } = block as { thinking?: string };
    return { type: "reasoning" as const, text: thinking, provider: "anthropic", data };
  });
  return { ...entry, content };
}
