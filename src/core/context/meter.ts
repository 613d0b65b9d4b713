import type { Host } from "../agent/host";
import type { Settings } from "../base/settings";
import { sum } from "../base/text";
import { tableModel } from "../models/model-table";
import type { ModelInfo } from "../models/port";
import { type Budgets, budgetsFor } from "./budgets";
import type { ChatState } from "./chat-state";
import { sharesOf, textTokens } from "./items";
import { chooseWindow, inputLimit, limitsOf, type WindowChoice } from "./limits";
import { CATEGORIES, type Category, type Limits, type Usage } from "./usage";
import type { Window } from "./window";

/** How full the context is and how full it may get. The meter and the trigger both read it. */
export class Meter {
  /** Automatic reduction is put off until our estimate reaches this. */
  holdUntil = 0;
  readonly fixed: { system: number; tools: number };
  #described: ModelInfo | undefined;

  constructor(
    private readonly host: Host,
    private readonly state: ChatState,
    private readonly settings: () => Settings,
  ) {
    this.fixed = { system: textTokens(state.head.system), tools: textTokens(JSON.stringify(state.head.tools)) };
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
  async describe(id: string): Promise<ModelInfo> {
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
    return inputLimit(model, own, this.state.learnedLimits.get(model.id));
  }

  limits(): Limits {
    const { window } = this.state;
    const limits = limitsOf(this.inputLimit(), this.#usableChoice(), this.settings(), window.calibration.growth);
    const afterUndo = window.undoneAt === undefined ? 0 : window.undoneAt + this.#budgets(limits).holdOff;
    const held = Math.max(this.holdUntil, afterUndo);
    if (limits.start === undefined || held === 0) return limits;
    const heldTokens = window.calibration.tokensFor(this.#fixedTokens + held);
    return { ...limits, start: Math.max(limits.start, Math.min(heldTokens, ceilingOf(limits))) };
  }

  budgets(): Budgets {
    return this.#budgets(this.limits());
  }

  /** Our own count of the whole request. */
  estimate(window: Window = this.state.window): number {
    return this.#fixedTokens + window.tokens;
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

  get #fixedTokens(): number {
    return this.fixed.system + this.fixed.tools;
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
