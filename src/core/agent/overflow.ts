import type { ModelError, ModelInfo } from "../models/port";
import type { Scope } from "./scope";

/** With no figure from the server, the next try is this much of the one that failed. */
const GUESS_SHARE = 0.8;

/** Records what an overflow shows of the model's real limit. `estimate` is ours, of the chat's own refused request. */
export function learnFromOverflow(
  { state, meter }: Scope,
  error: ModelError | undefined,
  refused: { model: ModelInfo; estimate?: number },
): void {
  const { model, estimate } = refused;
  const { limit, counted, excess } = error?.details ?? {};
  const size = counted ?? meter.tokens();
  const { limit: believed, reserve } = meter.inputLimit(model);
  // A limit that our own count is already within explains nothing, and would have the same request sent again.
  const named =
    limit !== undefined && (estimate === undefined || counted !== undefined || limit - reserve < size)
      ? limit
      : undefined;
  const found = named ?? (excess === undefined ? size * GUESS_SHARE : size - excess);
  const count = counted !== undefined && estimate !== undefined ? { counted, estimate } : undefined;
  state.append({ type: "limit", model: model.id, tokens: Math.floor(Math.min(found, believed + reserve)), count });
}
