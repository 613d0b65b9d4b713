import { t } from "@vscode/l10n";
import type { Settings } from "../base/settings";
import { exactTokens, sum } from "../base/text";
import type { BodyOf } from "../journal/entries";
import { tableModel } from "../models/model-table";
import type { ModelInfo, ModelPort } from "../models/port";
import { type Budgets, budgetsFor } from "./budgets";
import type { ChatState } from "./chat-state";
import { sharesOf, textTokens } from "./items";
import { chooseWindow, inputLimit, limitsOf, type WindowChoice } from "./limits";
import { CATEGORIES, type Category, type Limits, type Usage } from "./usage";
import type { Window } from "./window";

/** A guessed limit may rest on a passing fault, so it is tried again after this long. */
const GUESS_LIFETIME_MS = 3_600_000;

interface MeterSources {
  models: Pick<ModelPort, "describe">;
  /** Unparsed sizes that win over the `autocompact` setting. */
  autocompact?: { environment?: string; flag?: string };
}

/** How full the context is and how full it may get. What is shown and what triggers a compaction both come from here. */
export class Meter {
  /** When automatic compaction may start: as usual, `after` the window has grown to that size, or only when it must. */
  automatic: "on" | { after: number } | "paused" = "on";
  #described: ModelInfo | undefined;
  #fixed: { of: object; system: number; tools: number } | undefined;
  /** The `contextLimit` setting that was in force for each guess made since the chat was opened. */
  readonly #guessedUnder = new Map<number, number>();

  constructor(
    readonly state: ChatState,
    /** The user's settings, with this chat's own choices on top. */
    readonly settings: () => Settings,
    private readonly host: MeterSources,
  ) {}

  /** Our count of the system prompt and the tools. */
  get fixed(): { system: number; tools: number } {
    const { head } = this.state;
    if (this.#fixed?.of !== head)
      this.#fixed = { of: head, system: textTokens(head.system), tools: textTokens(JSON.stringify(head.tools)) };
    return { system: this.#fixed.system, tools: this.#fixed.tools };
  }

  get fixedTokens(): number {
    const { system, tools } = this.fixed;
    return system + tools;
  }

  /** What the server says of the chat's model, or until it has, the table. */
  get model(): ModelInfo {
    const { model } = this.settings();
    return this.#described?.id === model ? this.#described : tableModel(model);
  }

  /** Some local servers know their context size only once the model is loaded. */
  get described(): boolean {
    return this.#described?.id === this.settings().model && this.#described.source !== "guess";
  }

  /** A wrong key or model is left for the request itself to report. */
  async describe(id = this.settings().model): Promise<ModelInfo> {
    const info = { ...(await this.host.models.describe(id).catch(() => tableModel(id))), id };
    if (id === this.settings().model) this.#described = info;
    return info;
  }

  /** Throws if the size in force is malformed. */
  windowChoice(): WindowChoice {
    const settings = this.settings();
    return chooseWindow(settings, settings.model, this.host.autocompact);
  }

  inputLimit(model = this.model) {
    const settings = this.settings();
    // `contextLimit` speaks of the chat's own model.
    const own = model.id === settings.model ? settings : { ...settings, contextLimit: 0 };
    return inputLimit(model, own, this.#learnedLimit(model.id, own.contextLimit));
  }

  learnLimit(limit: Omit<BodyOf<"limit">, "type">): void {
    const { id } = this.state.append({ type: "limit", ...limit });
    if (!limit.guessed) return;
    this.#guessedUnder.set(id, this.settings().contextLimit);
    this.state.notify(
      "warning",
      t(
        "The server refused a request and named no limit, so {0} is taken to hold {1} tokens for the next hour. If you know its size, set contextLimit.",
        limit.model,
        exactTokens(limit.tokens),
      ),
    );
  }

  limits(): Limits {
    const { window } = this.state;
    const limits = limitsOf(this.inputLimit(), this.#usableChoice(), this.settings(), window.calibration.growth);
    const afterUndo = window.undoneAt === undefined ? 0 : window.undoneAt + this.#budgets(limits).holdOff;
    const { automatic } = this;
    if (limits.start === undefined) return limits;
    if (automatic === "paused") return { ...limits, start: ceilingOf(limits) };
    const postponed = Math.max(automatic === "on" ? 0 : automatic.after, afterUndo);
    if (postponed === 0) return limits;
    const tokens = window.calibration.tokensFor(this.fixedTokens + postponed);
    return { ...limits, start: Math.max(limits.start, Math.min(tokens, ceilingOf(limits))) };
  }

  budgets(): Budgets {
    return this.#budgets(this.limits());
  }

  /** Our own count of the whole request. */
  estimate(window: Window = this.state.window): number {
    return this.fixedTokens + window.tokens;
  }

  tokens(window: Window = this.state.window): number {
    return window.calibration.tokensFor(this.estimate(window));
  }

  /** Our tokens as the server's. */
  scaled(estimate: number): number {
    return Math.round(estimate * this.state.window.calibration.scale);
  }

  usage(): Usage {
    const { window } = this.state;
    const shares = { ...Object.fromEntries(CATEGORIES.map((name) => [name, 0])), ...this.fixed } as Record<
      Category,
      number
    >;
    for (const item of window.items) for (const [category, tokens] of sharesOf(item)) shares[category] += tokens;
    const [tokens, estimate] = [this.tokens(), sum(CATEGORIES, (name) => shares[name])];
    for (const name of CATEGORIES) shares[name] = Math.floor((shares[name] * tokens) / estimate);
    shares.system += tokens - sum(CATEGORIES, (name) => shares[name]);
    return { ...this.limits(), tokens, estimated: !window.calibration.anchor, categories: shares };
  }

  /** A guess expires, and yields to a `contextLimit` unless that very setting has just been refused. */
  #learnedLimit(model: string, setting: number): number | undefined {
    const learned = this.state.learnedLimits.get(model);
    if (!learned?.guessed) return learned?.tokens;
    const yields = setting > 0 && this.#guessedUnder.get(learned.id) !== setting;
    return yields || this.state.now > learned.at + GUESS_LIFETIME_MS ? undefined : learned.tokens;
  }

  #budgets(limits: Limits): Budgets {
    return budgetsFor(limits.window / this.state.window.calibration.scale);
  }

  /** A malformed size stops the next turn with its own message; the meter goes on meanwhile. */
  #usableChoice(): WindowChoice {
    try {
      return this.windowChoice();
    } catch {
      return { size: "auto", source: "default" };
    }
  }
}

/** The largest request that is sent. */
export const ceilingOf = (limits: Limits): number =>
  limits.hard && limits.start !== undefined ? limits.window : limits.limit;
