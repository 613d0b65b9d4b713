import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BlobRef, Entry } from "../journal/entries";
import { entryText } from "../journal/entry-text";
import { agentFolder } from "../journal/folders";
import { JOURNAL_FILE, Journal, type Line } from "../journal/journal";
import { voidedBy } from "../journal/voided";
import type { ReplyBlock } from "../models/messages";

export const RECALL = "recall";

/** One journal: the chat's own, or a subagent's. */
export interface Source {
  journal: Journal;
  /** What its ids start with. */
  prefix: string;
  subagent?: true;
  rewound(id: number): boolean;
}

/** An entry as `recall` shows it. */
export interface Recalled {
  id: string;
  /** Who said it. For a result, the tool and its path or command. */
  label: string;
  text: string;
  entry: Entry;
}

/** The journals of one chat, for the length of one call. */
export class Archive {
  readonly #sources = new Map<string, Source | undefined>();
  #rewoundAgents: Set<string | undefined> | undefined;

  /** `prefix` names the chat in its ids, unless it is the one that asks. */
  constructor(
    readonly journal: Journal,
    readonly prefix = "",
  ) {
    this.#sources.set("", { journal, prefix, rewound: voidedBy(journal) });
  }

  /** `agent` is empty for the chat's own journal. */
  source(agent: string): Source | undefined {
    if (!this.#sources.has(agent)) this.#sources.set(agent, this.#openAgent(agent));
    return this.#sources.get(agent);
  }

  close(): void {
    for (const [agent, source] of this.#sources) if (agent) source?.journal.close();
  }

  #openAgent(agent: string): Source | undefined {
    const folder = agentFolder(this.journal.folder, agent);
    if (!existsSync(join(folder, JOURNAL_FILE))) return undefined;
    this.#rewoundAgents ??= new Set(
      this.journal.lines
        .filter(({ id, type }) => type === "result" && this.source("")?.rewound(id))
        .map((line) => this.journal.read(line))
        .map((entry) => (entry?.type === "result" ? entry.facts?.agent : undefined)),
    );
    const rewound = this.#rewoundAgents.has(agent);
    return {
      journal: new Journal(folder, "read"),
      prefix: `${this.prefix}${agent}/`,
      subagent: true,
      rewound: () => rewound,
    };
  }
}

export async function withArchive<Result>(
  journal: Journal,
  prefix: string,
  use: (archive: Archive) => Promise<Result>,
): Promise<Result> {
  const archive = new Archive(journal, prefix);
  try {
    return await use(archive);
  } finally {
    archive.close();
  }
}

export const isRecallCall = (block: ReplyBlock): boolean => block.type === "tool_use" && block.name === RECALL;

export async function recallLine(source: Source, line: Line): Promise<Recalled | undefined> {
  const { journal, prefix } = source;
  const stored = journal.read(line);
  if (!stored) return undefined;
  const blobs = new Map<BlobRef, string>();
  for (const part of stored.type === "user" ? (stored.attachments ?? []) : [stored]) {
    if (!("full" in part) || !part.full) continue;
    // With its blob gone, what was sent of an output is still worth having.
    blobs.set(part.full, await readFile(journal.blobs.pathOf(part.full), "utf8").catch(() => part.text));
  }
  // A query would otherwise find itself.
  const shown =
    stored.type === "assistant"
      ? { ...stored, content: stored.content.filter((block) => !isRecallCall(block)) }
      : stored;
  const text = entryText(shown, (ref) => blobs.get(ref) ?? "");
  return { id: `${prefix}${stored.id}`, label: labelOf(stored, source), text, entry: stored };
}

export function labelOf(entry: Entry, { subagent }: Source): string {
  switch (entry.type) {
    case "user":
      return subagent ? "task given to the subagent" : "user";
    case "result":
      return `${entry.tool} ${entry.target}`.trim();
    case "context":
      return entry.source;
    case "compaction":
    case "revision":
      return "summary";
    default:
      return entry.type;
  }
}
