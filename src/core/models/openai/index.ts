import type { ModelPort } from "../port";
import { lazyModels } from "../protocol";
import type { Connection } from "../providers";

/** Responses for OpenAI itself, which keeps a model's reasoning only there. Chat Completions for any other address. */
export const openAiModels = (connection: Connection): ModelPort =>
  lazyModels({ ...connection, provider: "openai" }, async (endpoint) =>
    endpoint.official
      ? (await import("./responses")).responses(endpoint)
      : (await import("./chat-completions")).chatCompletions(endpoint),
  );
