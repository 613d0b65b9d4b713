import type { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { BetaMessage, BetaRawMessageStreamEvent } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import { type Endpoint, requireEventStream } from "../endpoint";
import { claudeOf } from "../model-table";
import type { ModelRequest } from "../port";
import type { Ask, Protocol } from "../protocol";
import { sdkClient } from "./clients";
import { eventReader, usageOf } from "./read-events";
import { requestJson } from "./request-body";

const COMPACTION_BETA = "compact-2026-09-04";

function headersFor({ model, serverSummary }: ModelRequest, { provider, headers }: Endpoint) {
  const betas = [headers["anthropic-beta"], serverSummary !== undefined && COMPACTION_BETA].filter(Boolean);
  // Bedrock serves the SDK's version of the API only from Claude 4.7 on.
  const older = provider === "bedrock" && (/claude-3/.test(model.id) || (claudeOf(model.id)?.version ?? 5) < 4.7);
  return {
    "content-type": "application/json",
    "anthropic-beta": betas.join(",") || undefined,
    "anthropic-version": older ? "bedrock-2023-05-31" : undefined,
  };
}

/** The Messages API, directly or through a cloud. */
export function messagesApi(endpoint: Endpoint): Protocol {
  const direct = endpoint.provider === "anthropic";
  let client: Promise<BaseAnthropic> | undefined;
  /** The memory of the last body that a server has read to its end. */
  let spare: ArrayBufferLike | undefined;

  const connected = () => {
    client ??= sdkClient(endpoint);
    return client;
  };
  const ask: Ask = async (path, options) => (await connected())[options.body ? "post" : "get"](path, options);

  return {
    reasoning: "anthropic",
    quirks: ["eager_input_streaming"],
    callIds: () => /^[\w-]{1,64}$/,
    json: (request, quirks) => requestJson(request, quirks).toString(),
    ask: direct ? ask : undefined,

    async *stream(request, quirks, draft, signal) {
      const bytes = requestJson(request, quirks, spare);
      spare = undefined;
      // The clouds' clients rewrite the body, which they can do only with text.
      const options = { body: direct ? bytes : bytes.toString(), headers: headersFor(request, endpoint), signal };
      try {
        const sdk = await connected();
        if (request.maxTokens === 0) {
          draft.count(usageOf((await sdk.post<BetaMessage>("/v1/messages", options)).usage, endpoint));
          draft.stop = "length";
          return;
        }
        const sent = sdk.post<AsyncIterable<BetaRawMessageStreamEvent>>("/v1/messages", { ...options, stream: true });
        const { data: events, response } = await sent.withResponse();
        const read = eventReader(draft, endpoint);
        for await (const event of events) {
          read(event);
          if (event.type === "message_stop") spare = bytes.buffer;
          yield;
        }
        if (!draft.usage) requireEventStream(response, endpoint);
      } catch (error) {
        // The user may sign in again before the next try, and a client keeps the credentials that it began with.
        const { status = 401 } = error as { status?: number };
        if (!direct && !draft.usage && [401, 403].includes(status)) client = undefined;
        throw error;
      }
    },
  };
}
