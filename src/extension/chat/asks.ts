import { t } from "@vscode/l10n";
import type { Answer, Ask, Workspace } from "../../core";
import type { ShownAsk } from "../../protocol";

const MAX_DIFF_LINES = 400;
const DIFF_TIMEOUT_MS = 300;

export interface PendingAsk {
  ask: Ask;
  shown: ShownAsk;
  /** Resolves once it is answered or withdrawn. */
  over: Promise<Answer | undefined>;
  answer(answer: Answer): void;
}

/** Ids are unique in the window, so that a late click cannot answer another chat's question. */
let lastId = 0;

/** What one chat is waiting for the user to answer. Subagents can ask at the same time. */
export class Asks {
  readonly pending = new Map<number, PendingAsk>();

  /** `changed` is given the ask that was added, if one was. */
  constructor(
    private readonly workspace: Workspace,
    private readonly changed: (added?: PendingAsk) => void,
  ) {}

  shown(): ShownAsk[] {
    return [...this.pending.values()].map(({ shown }) => shown);
  }

  async ask(ask: Ask, signal: AbortSignal): Promise<Answer> {
    const id = ++lastId;
    const shown: ShownAsk =
      ask.kind === "edit"
        ? {
            id,
            kind: "edit",
            path: ask.path,
            label: this.workspace.label(ask.path),
            diff: await diffOf(ask),
            creates: ask.before === undefined,
            reason: ask.reason,
          }
        : { id, ...ask };
    signal.throwIfAborted();
    let answer: PendingAsk["answer"] = () => {};
    let withdraw = () => {};
    const answered = new Promise<Answer>((resolve, reject) => {
      [answer, withdraw] = [resolve, () => reject(signal.reason)];
    });
    const pending = { ask, shown, answer, over: answered.catch(() => undefined) };
    signal.addEventListener("abort", withdraw);
    this.pending.set(id, pending);
    this.changed(pending);
    try {
      return await answered;
    } finally {
      signal.removeEventListener("abort", withdraw);
      this.pending.delete(id);
      this.changed();
    }
  }
}

/** Unified hunks with no file header. The diff editor shows what is too long or too slow to work out here. */
async function diffOf({ before = "", after }: { before?: string; after: string }): Promise<string> {
  const { structuredPatch } = await import("diff");
  const patch = structuredPatch("", "", before, after, "", "", { context: 2, timeout: DIFF_TIMEOUT_MS });
  const lines = (patch?.hunks ?? []).flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines.filter((line) => !line.startsWith("\\")),
  ]);
  const shown = lines.slice(0, MAX_DIFF_LINES).map((line) => line.replace(/\r$/, ""));
  if (!patch || lines.length > shown.length) shown.push(`@@ ${t("The diff editor shows the whole change")} @@`);
  return shown.join("\n");
}
