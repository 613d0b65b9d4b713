// Format 1 is translated as it is read. The file is never rewritten, so one journal may hold lines of both formats.
import * as z from "zod/mini";

const item = z.object({ id: z.string(), text: z.string() });
const parts = z.array(z.looseObject({ kind: z.string() }));
const PART_KINDS: Record<string, string> = { carried: "memory", ledger: "facts", user: "dialogue" };

const renamed = (old: z.infer<typeof parts>) =>
  old.map((part) => ({ ...part, kind: PART_KINDS[part.kind] ?? part.kind }));

/** Applies `change` to an entry that has the old `shape`. */
function from<Shape extends z.core.$ZodShape>(shape: Shape, change: (old: z.infer<z.ZodMiniObject<Shape>>) => object) {
  const schema = z.object(shape);
  return (entry: object): object => {
    const old = schema.safeParse(entry);
    return old.success ? { ...entry, ...change(old.data) } : entry;
  };
}

const MIGRATIONS: Record<string, (entry: object) => object> = {
  assistant: from({ content: z.array(z.looseObject({ type: z.string() })) }, ({ content }) => ({
    content: content.map((block) => {
      if (block.type !== "thinking" && block.type !== "redacted_thinking") return block;
      const { thinking = "", ...data } = block;
      return { type: "reasoning", text: thinking, provider: "anthropic", data };
    }),
  })),
  compaction: from(
    {
      added: z.array(item),
      retired: z.array(z.string()),
      parts,
      report: z.looseObject({ kept: z.array(z.object({ id: z.number() })) }),
    },
    (old) => ({
      changes: { added: old.added, reworded: [], retired: old.retired.map((id) => ({ id, text: "" })), unmatched: [] },
      parts: renamed(old.parts).map((part) =>
        part.kind === "pins" ? { ...part, holds: old.report.kept.map(({ id }) => id) } : part,
      ),
    }),
  ),
  revision: from({ parts }, (old) => ({ parts: renamed(old.parts) })),
  check: from({ next: z.string(), settled: z.string(), open: z.string() }, ({ next, settled, open }) => ({
    answer: `**Next:** ${next || "?"}\n\n**Settled:** ${settled || "?"}\n\n**Open:** ${open || "?"}`,
  })),
  limit: from({ guessed: z.optional(z.undefined()), count: z.optional(z.unknown()) }, ({ count }) => ({
    guessed: count === undefined,
  })),
};

export const migrate = (type: string, entry: object): object => MIGRATIONS[type]?.(entry) ?? entry;
