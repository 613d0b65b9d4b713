import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { JOURNAL_FILE, type Line } from "../journal/journal";
import type { Archive, Source } from "./archive";
import { linesFrom, searchFlags } from "./ripgrep";

/** A journal line that ripgrep matched, in itself or in a blob that it names. */
export interface Candidate {
  source: Source;
  line: Line;
  /** How much there is to read. */
  bytes: number;
}

const IN_JOURNALS = ["--mmap", "--byte-offset", "--with-filename", "--glob", JOURNAL_FILE, "--glob", "!blobs"];
const IN_BLOBS = ["--files-with-matches", "--multiline", "--glob", "**/blobs/*"];
const JOURNAL_MATCH = /^\.\/(?:agents\/(\w[\w-]*)\/)?journal\.jsonl:(\d+):(?:"full":"(\w+)")?/;
const ANY_REFERENCE = "[0-9a-f]+";
const MAX_NAMED_BLOBS = 8;
const LINES_BETWEEN_PAUSES = 4000;
const TYPES_WITH_TEXT = new Set(["user", "assistant", "result", "context", "compaction", "revision"]);

/** Has ripgrep find entries in a process of its own, so that a large chat never holds up the host. */
export class Finder {
  constructor(
    readonly archive: Archive,
    readonly ripgrep: string,
    readonly signal: AbortSignal,
  ) {}

  /** The entries that match any of `patterns`; undefined as soon as there are more than `most`. */
  async find(patterns: string[], most = Number.POSITIVE_INFINITY): Promise<Candidate[] | undefined> {
    const search = searchFlags(patterns);
    const tooMany = new AbortController();
    const found = await Promise.all([this.#inJournals(search, most, tooMany), this.#inBlobs(search, most, tooMany)]);
    if (tooMany.signal.aborted) return undefined;
    return [...new Map(found.flat().map((candidate) => [candidate.line, candidate])).values()];
  }

  async #inJournals(search: string[], most: number, tooMany: AbortController): Promise<Candidate[]> {
    // ripgrep holds back what it prints of a file until the file's end, unless it has only one thread.
    const eager = Number.isFinite(most) ? ["--line-buffered", "--threads=1"] : [];
    const lines = await this.#run([...search, ...IN_JOURNALS, ...eager, "--max-columns=1"], most, tooMany);
    const found: Candidate[] = [];
    for (const [index, line] of lines.entries()) {
      if ((index + 1) % LINES_BETWEEN_PAUSES === 0) await setImmediate();
      const candidate = this.#candidateAt(JOURNAL_MATCH.exec(line));
      if (candidate) found.push(candidate);
    }
    return found;
  }

  /** Blobs that no entry names as its whole text, such as versions of files, are passed over. */
  async #inBlobs(search: string[], most: number, tooMany: AbortController): Promise<Candidate[]> {
    const { folder } = this.archive.journal;
    if (!["blobs", "agents"].some((name) => existsSync(join(folder, name)))) return [];
    const paths = new Set(await this.#run([...search, ...IN_BLOBS], most, tooMany));
    if (paths.size === 0 || tooMany.signal.aborted) return [];
    const refs = paths.size > MAX_NAMED_BLOBS ? ANY_REFERENCE : [...paths].map((path) => basename(path)).join("|");
    const args = [...IN_JOURNALS, "--only-matching", `--regexp="full":"(?:${refs})"`];
    return (await this.#run(args, Number.POSITIVE_INFINITY, tooMany)).flatMap((line) => {
      const match = JOURNAL_MATCH.exec(line);
      const owner = this.#candidateAt(match);
      const path = `./${match?.[1] ? `agents/${match[1]}/` : ""}blobs/${match?.[3]}`;
      return owner && paths.has(path) ? { ...owner, bytes: statSync(join(folder, path)).size } : [];
    });
  }

  #candidateAt(match: RegExpExecArray | null): Candidate | undefined {
    const source = match ? this.archive.source(match[1] ?? "") : undefined;
    const line = source && lineAt(source.journal.lines, Number(match?.[2]));
    if (!source || !line || !TYPES_WITH_TEXT.has(line.type) || source.rewound(line.id)) return undefined;
    return { source, line, bytes: line.bytes };
  }

  #run(args: string[], most: number, tooMany: AbortController): Promise<string[]> {
    const { ripgrep, signal } = this;
    return linesFrom([...args, "."], { ripgrep, cwd: this.archive.journal.folder, signal }, most, tooMany);
  }
}

function lineAt(lines: Line[], offset: number): Line | undefined {
  for (let low = 0, high = lines.length - 1; low <= high;) {
    const middle = (low + high) >> 1;
    const line = lines[middle] as Line;
    if (offset < line.offset) high = middle - 1;
    else if (offset >= line.offset + line.bytes) low = middle + 1;
    else return line;
  }
  return undefined;
}
