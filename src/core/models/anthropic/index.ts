import type { ModelPort } from "../port";
import { lazyModels } from "../protocol";
import type { Connection } from "../providers";

/** Models behind the Messages API: Anthropic's own, a cloud's, or another server's. */
export const anthropicModels = (connection: Connection): ModelPort =>
  lazyModels(connection, async (endpoint) => (await import("./messages-api")).messagesApi(endpoint));
