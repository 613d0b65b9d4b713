import { t } from "@vscode/l10n";
import { PlainError } from "../../base/errors";
import { maskSecrets } from "../../base/secrets";
import { excerpt } from "../../base/text";
import { estimateTokens, headWithin } from "../../base/tokens";
import { isCall, textBlock, textTokens, tokensOf } from "../../context/items";
import { fromCarryover } from "../../context/markers";
import type { Meter } from "../../context/meter";
import { messagesOf, readMarks, requestOf } from "../../context/request";
import { replyText } from "../../journal/entry-text";
import type { RequestBlock } from "../../models/messages";
import {
  ModelError,
  type ModelErrorKind,
  type ModelInfo,
  type ModelRequest,
  type Reply,
  type SendOptions,
} from "../../models/port";
import { learnFromOverflow } from "../overflow";
import type { Plan } from "../plan";
import { type Steering, summaryInstruction, TRANSCRIPT_SYSTEM } from "./instruction";
import { type ParsedSummary, parseReply } from "./parse";
import { transcriptPieces } from "./transcript";

const TOO_LARGE: ModelErrorKind[] = ["overflow", "too-large"];
const REFUSALS: ModelErrorKind[] = [...TOO_LARGE, "binding", "invalid"];
const TRIES = 3;
/** How often a request that the server finds too large is made smaller. */
const SHRINKS = 3;
/** A transcript is counted differently from the chat that calibrated us. */
const PIECE_MARGIN = 0.85;
/** Less room than this for a piece would take a request for every few lines. */
const MIN_PIECE_TOKENS = 300;

/** Sends a request with retries. `suits` says whether a fallback model may take it. */
export type Send = (
  request: ModelRequest,
  options: SendOptions & { suits(model: ModelInfo): boolean; tries: number; onRetry(): void },
) => Promise<Reply>;

export interface Watcher {
  signal: AbortSignal;
  onText(text: string): void;
  /** The text so far is void. */
  onRestart(): void;
}

/** Gets one usable summary of a plan, or throws why it could not. */
export class Summariser {
  /** US dollars, failed tries included. */
  cost = 0;
  /** Set when the summary is not written by the chat's own model. */
  separateModel: string | undefined;
  /** The items that the summary was written from. */
  read: Plan["shown"];
  /** Taken at once, as the window moves on while the summary is written. */
  readonly #marks: RequestBlock[];
  readonly #head: Pick<ModelRequest, "system" | "tools">;

  constructor(
    private readonly meter: Meter,
    private readonly send: Send,
    private readonly plan: Plan,
    private readonly watcher: Watcher,
  ) {
    this.read = plan.shown;
    this.#head = { system: meter.state.head.system, tools: meter.state.head.tools };
    this.#marks = readMarks(meter.state.window).filter((mark) => plan.shown.some((item) => item.blocks.includes(mark)));
  }

  async write(steering: Steering): Promise<ParsedSummary> {
    const { meter } = this;
    const model = await meter.describe(meter.settings().summaryModel || meter.model.id);
    if (model.id !== meter.model.id) this.separateModel = model.id;
    let fromCache = this.separateModel ? undefined : this.#requestFromCache(steering);
    for (let shrinks = 0; ; shrinks++) {
      try {
        if (fromCache) return await this.#writeFromCache(fromCache, steering);
        return await this.#writeInPieces(model, steering, 2 ** -Math.max(0, shrinks - 1));
      } catch (error) {
        if (!(error instanceof ModelError) || shrinks === SHRINKS) throw error;
        // A transcript is smaller than the history, and free of whatever else the server disliked in it.
        if (!(fromCache ? REFUSALS : TOO_LARGE).includes(error.kind)) throw error;
        if (error.details.limit) learnFromOverflow(meter, error, { model });
        fromCache = undefined;
      }
    }
  }

  /** The chat's own request with the instruction at its end, if that leaves room for a summary. */
  #requestFromCache(steering: Steering): ModelRequest | undefined {
    const { meter } = this;
    const { shown } = this.plan;
    const instruction = summaryInstruction(steering);
    const { limit, reserve } = meter.inputLimit();
    const input = meter.scaled(meter.fixedTokens + tokensOf(shown) + textTokens(instruction));
    const maxTokens = Math.min(reserve, limit + reserve - input);
    if (maxTokens < Math.min(reserve, meter.scaled(steering.tokens))) return undefined;
    const cache = { lifetime: meter.settings().cacheLifetime, at: this.#marks };
    return {
      ...requestOf(meter),
      ...this.#head,
      messages: messagesOf(shown, textBlock(instruction)),
      maxTokens,
      cache,
    };
  }

  async #writeFromCache(request: ModelRequest, steering: Steering): Promise<ParsedSummary> {
    if (this.meter.settings().summariser !== "server") return this.#ask(request);
    const onServer = { ...request, messages: messagesOf(this.plan.shown), serverSummary: summaryInstruction(steering) };
    return this.#ask(onServer, 1).catch(() => {
      this.watcher.signal.throwIfAborted();
      return this.#ask(request);
    });
  }

  /** Each piece is read with the prose so far. Items are gathered by code, so that none is summarised twice. */
  async #writeInPieces(model: ModelInfo, steering: Steering, shrink: number): Promise<ParsedSummary> {
    const { meter } = this;
    const { limit, reserve } = meter.inputLimit(model);
    const { scale } = meter.state.window.calibration;
    const tokens = Math.min(steering.tokens, reserve / scale);
    const instruction = summaryInstruction({ ...steering, tokens, fromPrompt: undefined });
    const room = ((limit * PIECE_MARGIN) / scale - tokens - textTokens(TRANSCRIPT_SYSTEM + instruction)) * shrink;
    if (room < MIN_PIECE_TOKENS) throw new PlainError(t("{0} has too small a context to write a summary", model.name));
    this.read = this.plan.covered;
    const whole: ParsedSummary = { body: "", items: [], retired: [] };
    for (const piece of transcriptPieces(this.plan.covered, room)) {
      const soFar =
        whole.body && `[Your summary of the transcript before this point]\n${headWithin(whole.body, tokens)}\n\n`;
      const content = [
        fromCarryover("transcript", await maskSecrets(soFar + piece)),
        await maskSecrets(instruction),
      ].map(textBlock);
      const request = {
        model,
        system: TRANSCRIPT_SYSTEM,
        tools: [],
        messages: [{ role: "user" as const, content }],
        maxTokens: reserve,
      };
      const { body, items, retired } = await this.#ask(request);
      Object.assign(whole, { body, items: [...whole.items, ...items], retired: [...whole.retired, ...retired] });
    }
    return whole;
  }

  async #ask(request: ModelRequest, tries = TRIES): Promise<ParsedSummary> {
    const { signal, onText, onRestart } = this.watcher;
    for (let left = tries - 1; ; left--) {
      onRestart();
      const reply = await this.send(request, {
        signal,
        suits: (model) => model.contextTokens >= request.model.contextTokens,
        // The chat goes on without a summary, and its own requests ride out an outage.
        tries: 4,
        onDelta: (field, text) => field === "text" && onText(text),
        onRetry: onRestart,
      });
      this.cost += reply.bill.cost;
      this.meter.state.recordSpend("summary", reply.bill);
      const summary = usableSummary(reply, tokensOf(this.plan.covered));
      if (!("fault" in summary)) return summary;
      if (left === 0) throw new PlainError(summary.fault);
    }
  }
}

/** The summary in a reply, or why there is none. `replaces` is the size of what it is to stand for. */
function usableSummary(reply: Reply, replaces: number): ParsedSummary | { fault: string } {
  if (reply.content.some(isCall)) return { fault: t("the model called a tool instead") };
  if (reply.stop === "refusal") return { fault: t("the model refused") };
  if (reply.stop !== "complete") return { fault: t("the summary was cut off") };
  const text = replyText(reply);
  const summary = parseReply(text);
  if (text.trim() && !summary) return { fault: t('the reply was not a summary ("{0}")', excerpt(text, 20)) };
  if (!summary?.body.replace(/^#+ .*$/gm, "").trim()) return { fault: t("the summary was blank") };
  if (estimateTokens(text) >= replaces) return { fault: t("the summary was longer than what it would replace") };
  return summary;
}
