// What differs between the wire protocols. `ServerModels` does the rest, the same way for all.
import type { Endpoint } from "./endpoint";
import { endpointOf } from "./endpoint";
import { tableModel } from "./model-table";
import type { ModelPort, ModelRequest } from "./port";
import type { Connection } from "./providers";
import type { ReplyDraft } from "./reply-draft";

/** Those of a protocol's `quirks` that this server has complained of. */
export type Quirks = ReadonlySet<string>;

/** Gives the JSON at a path of the server. A body makes it a POST. */
export type Ask = (path: string, options: { timeout: number; body?: object }) => Promise<unknown>;

export interface Protocol {
  /** The `provider` of the reasoning that it writes and takes back. */
  reasoning: string;
  /**
   * Fields on which compatible servers disagree. When a refusal names one, the request is sent again in its other
   * form, and so is every later one for that model.
   */
  quirks: string[];
  /** The call ids that the server takes. Others are replaced. */
  callIds(quirks: Quirks): RegExp;
  json(request: ModelRequest, quirks: Quirks): string;
  /** Sends the request and fills in `draft`, with a step for each event. Keep-alive signals are no events. */
  stream(request: ModelRequest, quirks: Quirks, draft: ReplyDraft, signal: AbortSignal): AsyncGenerator<void>;
  /** Missing for a cloud, which says nothing about its models. */
  ask?: Ask;
}

/** A port that checks its connection, and loads its code, when it is first used. */
export function lazyModels(connection: Connection, load: (endpoint: Endpoint) => Promise<Protocol>): ModelPort {
  let connected: Promise<Required<ModelPort>> | undefined;
  async function connect() {
    const endpoint = endpointOf(connection);
    const [{ ServerModels }, protocol] = await Promise.all([import("./server-models"), load(endpoint)]);
    return new ServerModels(endpoint, protocol);
  }
  const port = () => {
    connected ??= connect();
    return connected;
  };
  return {
    list: async () => (await port()).list(),
    // A missing key or a bad address is reported by `send`, where it matters.
    describe: (id) =>
      port().then(
        (models) => models.describe(id),
        () => tableModel(id),
      ),
    send: async (request, options) => (await port()).send(request, options),
    preview: async (request) => (await port()).preview(request),
  };
}

/** `JSON.stringify` escapes a surrogate only when it stands alone, and servers refuse those. */
export const wireJson = (value: unknown): string =>
  JSON.stringify(value).replace(/\\\\|\\ud[89a-f]../g, (found) => (found.length === 2 ? found : "\ufffd"));
