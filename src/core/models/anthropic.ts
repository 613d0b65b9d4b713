import { type Connection, endpointOf } from "./endpoint";
import { tableModel } from "./model-table";
import type { ModelPort } from "./port";

/** Models behind the Messages API, Anthropic's or another server's. The SDK loads on first use. */
export function anthropicModels(connection: Connection): ModelPort {
  let connected: Promise<ModelPort> | undefined;
  async function connect(): Promise<ModelPort> {
    const endpoint = endpointOf(connection);
    const { MessagesApi } = await import("./messages-api");
    return new MessagesApi(endpoint);
  }
  const api = () => {
    connected ??= connect();
    return connected;
  };
  return {
    list: async () => (await api()).list(),
    // A missing key or a bad address is reported by `send`, where it matters.
    describe: (id) =>
      api().then(
        (port) => port.describe(id),
        () => tableModel(id),
      ),
    send: async (request, options) => (await api()).send(request, options),
  };
}
