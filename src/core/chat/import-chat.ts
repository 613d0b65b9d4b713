import { renameSync, rmSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { blankHead } from "../agent/head";
import type { Host } from "../agent/host";
import { REAL_CLOCK } from "../base/clock";
import { codeOf, messageOf, PlainError } from "../base/errors";
import { maskSecrets } from "../base/secrets";
import { excerpt } from "../base/text";
import { composeWindow } from "../compaction/compose/compose";
import { dialogueIn } from "../compaction/compose/dialogue";
import { planInForce } from "../compaction/compose/gather";
import { budgetsFor } from "../context/budgets";
import { ChatState } from "../context/chat-state";
import { recallHint } from "../context/markers";
import { interrupted } from "../context/window";
import type { Attachment, CompactionEntry, StoredMedia } from "../journal/entries";
import { agentFolder, chatFolder, newChatId } from "../journal/folders";
import { type Happening, type HappeningOf, readChat, type SourceMedia } from "../journal/import/read-chat";
import { lastBranch } from "../journal/import/source-lines";
import { Journal } from "../journal/journal";
import { capOutput } from "../tools/cap-output";
import { readImage } from "../tools/read-media";

type Destination = Pick<Host, "home" | "workspace" | "keys">;

/** The model is not known yet. One with a smaller window compacts again before its first request. */
const BUDGETS = budgetsFor(150_000);
/** No model has held more, and a window is kept in memory. Past it, a fallback keeps the last few steps. */
const MAX_WINDOW = { tokens: 1_200_000, keptSteps: 10 };
const MAX_SAVED_OUTPUT_BYTES = 64 * 2 ** 20;
const VIEWER = { accepts: () => true, budgetTokens: Infinity, signal: new AbortController().signal };
const NO_BILL = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cost: 0 };

/** Copies a chat of Claude Code's into a new chat of this workspace, whole or not at all, and gives its id. */
export async function importChat(to: Destination, path: string): Promise<string> {
  const id = newChatId();
  // No chat has a name like this, so it is not listed until it is whole.
  const unfinished = join(to.home, "chats", `.${id}`);
  try {
    if (!statSync(path).isFile()) throw new PlainError(t("{0} is not a file.", path));
    if (!(await new Importer(to, unfinished).copy(path)))
      throw new PlainError(t("{0} holds no messages of a Claude Code chat.", path));
    renameSync(unfinished, chatFolder(to.home, id));
    return id;
  } catch (error) {
    rmSync(unfinished, { recursive: true, force: true });
    throw codeOf(error) ? new PlainError(t("{0} could not be imported: {1}", path, messageOf(error))) : error;
  }
}

class Importer {
  readonly #state: ChatState;
  #at = 0;
  /** The first entry of the step that each line of the source went into. */
  readonly #stepOfLine = new Map<string, number>();
  readonly #steps: number[] = [];
  readonly #changed = new Set<string>();
  #tokens = 0;
  #summariesLeft = 0;
  #subagents = 0;

  constructor(
    private readonly to: Destination,
    folder: string,
    private readonly isSubagent = false,
  ) {
    this.#state = new ChatState(new Journal(folder, "create"), {
      clock: { ...REAL_CLOCK, now: () => this.#at || Date.now() },
      head: blankHead(to.workspace.root),
      keys: () => to.keys?.() ?? [],
    });
  }

  /** Gives whether there was anything to copy. */
  async copy(path: string): Promise<boolean> {
    const state = this.#state;
    try {
      const branch = await lastBranch(path, this.isSubagent);
      this.#summariesLeft = branch.summaries;
      for await (const happening of readChat(path, branch)) await this.#take(happening);
      if (this.#steps.length === 0) return false;
      this.#at = 0;
      state.append({ type: "shed", what: "thinking", through: state.journal.lastId });
      if (branch.title) state.append({ type: "choice", title: excerpt(branch.title) });
      const remarks = [
        t("Imported from Claude Code."),
        branch.abandoned > 0 && t("Messages on other branches, left out: {0}.", branch.abandoned),
        branch.damaged > 0 && t("Unreadable lines, left out: {0}.", branch.damaged),
      ];
      if (!this.isSubagent) state.notify(branch.damaged > 0 ? "warning" : "info", remarks.filter(Boolean).join(" "));
      await state.journal.sync();
      return true;
    } finally {
      state.journal.close();
    }
  }

  async #take(one: Happening): Promise<void> {
    const state = this.#state;
    this.#at = Math.min(one.at, Date.now());
    state.create();
    if (one.kind === "reply" || (one.kind === "user" && one.origin === "prompt")) {
      if (this.#tokens > MAX_WINDOW.tokens) await this.#fallBack();
      this.#steps.push(state.journal.lastId + 1);
    }
    for (const line of one.lines) this.#stepOfLine.set(line, this.#steps.at(-1) ?? 0);
    switch (one.kind) {
      case "user":
        await this.#addMessage(one);
        break;
      case "reply": {
        const { content, model } = one;
        // Whatever cache it had is of no use to us.
        const tally = { ...state.tally, warmUntil: 1 };
        const sent = { after: state.journal.lastId, bill: { ...NO_BILL, model }, tally, estimate: 0 };
        state.append({ type: "assistant", content, model, ...sent, imported: true });
        break;
      }
      case "result":
        await this.#addResult(one);
        break;
      case "context":
        state.append({ type: "context", source: "reminder", text: one.text });
        break;
      case "error":
        return state.notify("error", one.text);
      case "summary": {
        const { text, manual, keepsFrom = "", tokensBefore, tokensAfter } = one;
        const sizes = tokensBefore && tokensAfter ? { tokensBefore, tokensAfter } : {};
        const about = { trigger: manual ? ("manual" as const) : ("auto" as const), ...sizes };
        return this.#compact(text, this.#stepOfLine.get(keepsFrom), about, --this.#summariesLeft === 0);
      }
    }
    this.#tokens += state.window.items.at(-1)?.tokens ?? 0;
  }

  async #addMessage({ origin, text, media, files }: HappeningOf<"user">): Promise<void> {
    const { images, lost } = await this.#images(media);
    const attachments: Attachment[] = [
      ...files.map((file) => ({ kind: "text" as const, ...file })),
      ...images.map((image) => ({ kind: "image", ...image }) as Attachment),
      ...lost.map((text) => ({ kind: "text" as const, label: t("Not imported"), text })),
    ];
    this.#state.append({ type: "user", origin, text, ...(attachments.length > 0 && { attachments }) });
  }

  async #addResult(result: HappeningOf<"result">): Promise<void> {
    const state = this.#state;
    const { callId, tool, outcome, fullOutput, subagent } = result;
    const facts = { ...result.facts, ...(subagent && (await this.#addSubagent(subagent))) };
    const path = facts.read ?? facts.changed;
    const target = path ? this.to.workspace.label(path) : excerpt(result.target, 80);
    if (facts.changed) {
      this.#changed.delete(target);
      this.#changed.add(target);
    }
    const { images, lost } = await this.#images(result.media);
    const saved =
      fullOutput && statSync(fullOutput).size <= MAX_SAVED_OUTPUT_BYTES && (await readFile(fullOutput, "utf8"));
    const output = [saved || result.text, ...lost].join("\n");
    const whole = tool === "run_command" ? await maskSecrets(output) : output;
    const text = capOutput(whole, path ? BUDGETS.step : BUDGETS.result, recallHint(state.journal.lastId + 1));
    state.append({
      ...interrupted({ type: "tool_use", id: callId, name: tool, input: {} }),
      ...(outcome !== "interrupted" && { text, ...(text !== whole && { full: state.store(whole) }) }),
      ...{
        target,
        outcome,
        facts,
        ...(images.length > 0 && { media: images }),
        ...(facts.agent && { keep: true as const }),
      },
    });
    if (tool === "present_plan" && result.target)
      state.append({ type: "plan", text: result.target, approved: outcome === "done" });
  }

  async #addSubagent(path: string): Promise<{ agent: string } | undefined> {
    const agent = `a${this.#subagents + 1}`;
    if (this.isSubagent) return undefined;
    if (!(await new Importer(this.to, agentFolder(this.#state.journal.folder, agent), true).copy(path)))
      return undefined;
    this.#subagents++;
    return { agent };
  }

  /** What a provider would refuse, and any PDF, leaves a line in its place. */
  async #images(media: SourceMedia[]): Promise<{ images: StoredMedia[]; lost: string[] }> {
    const { images, lost } = { images: [] as StoredMedia[], lost: [] as string[] };
    for (const { mediaType, base64 } of media) {
      const read = await readImage(t("Image"), Buffer.from(base64, "base64"), VIEWER).catch(() => undefined);
      const [image] = read?.media ?? [];
      if (image) images.push({ ...image, blob: this.#state.journal.blobs.put(image.bytes), bytes: image.bytes.length });
      else lost.push(`[${excerpt(mediaType)} was not imported]`);
    }
    return { images, lost };
  }

  #fallBack(): Promise<void> {
    const summary = this.#state.window.compactions.at(-1)?.entry.summary ?? "";
    const failure = t("the imported chat was larger than any context");
    return this.#compact(summary, this.#steps.at(-MAX_WINDOW.keptSteps), { trigger: "overflow", failure }, true);
  }

  /** Gathering the dialogue reads the whole chat so far, so it is left out where a later summary is known to follow. */
  async #compact(
    written: string,
    keepsFrom: number | undefined,
    about: Pick<CompactionEntry, "trigger"> & Partial<CompactionEntry>,
    withDialogue: boolean,
  ): Promise<void> {
    const state = this.#state;
    const { journal, window } = state;
    const through = Math.max((keepsFrom || journal.lastId + 1) - 1, window.compactions.at(-1)?.entry.through ?? 0);
    const [range, summary] = [{ from: 0, through }, await maskSecrets(written)];
    const composed = composeWindow(
      {
        ...{ summary, asOf: through, memory: [], hooks: "", pins: [], skills: [], files: [], replaces: window.tokens },
        dialogue: withDialogue ? dialogueIn(state, range) : [],
        facts: withDialogue ? planInForce(state, BUDGETS.pins) : [],
        changedFiles: [...this.#changed],
      },
      BUDGETS,
    );
    const entry: CompactionEntry = {
      ...{ type: "compaction", ...range, asOf: through, summary, ...composed, imported: true },
      ...{ carried: [], changes: { added: [], reworded: [], retired: [], unmatched: [] }, issued: {}, skills: [] },
      ...{ tokensBefore: window.tokens, tokensAfter: 0, cost: 0, ...about },
    };
    this.#tokens = state.windowWith(entry).tokens;
    state.append({ ...entry, tokensAfter: entry.tokensAfter || this.#tokens });
  }
}
