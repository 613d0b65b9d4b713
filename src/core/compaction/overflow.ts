import type { Meter } from "../context/meter";
import type { ModelError, ModelInfo } from "../models/port";

/** With no figure from the server, the next try is this much of the one that failed. */
const GUESS_SHARE = 0.8;

/** `estimate` is ours, and is given only for the chat's own request. */
export interface Refused {
  model: ModelInfo;
  estimate?: number;
}

/** Records what an overflow shows of the model's real limit. */
export function learnFromOverflow(meter: Meter, error: ModelError, { model, estimate }: Refused): void {
  const { limit, counted, excess } = error.details;
  const size = counted ?? meter.tokens();
  const { limit: believed, reserve } = meter.inputLimit(model);
  // A limit that our own count is already within explains nothing, and would have the same request sent again.
  const explains = limit !== undefined && (estimate === undefined || counted !== undefined || limit - reserve < size);
  const stated = explains ? limit : excess === undefined ? undefined : size - excess;
  meter.learnLimit({
    model: model.id,
    tokens: Math.floor(Math.min(stated ?? size * GUESS_SHARE, believed + reserve)),
    guessed: stated === undefined,
    count: counted !== undefined && estimate !== undefined ? { counted, estimate } : undefined,
  });
}
