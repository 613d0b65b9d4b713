// What OpenAI's two protocols share: the SDK, and the way that a request is sent and its events are read.
import { t } from "@vscode/l10n";
import { APIError, OpenAI } from "openai";
import { _iterSSEMessages } from "openai/core/streaming";
import { type Endpoint, misconfigured, requireEventStream } from "../endpoint";
import { httpFetch, NEVER_MS } from "../http-fetch";
import type { MediaBlock } from "../messages";
import type { ModelRequest } from "../port";
import { type Ask, type Protocol, type Quirks, wireJson } from "../protocol";
import { malformedReply, type ReplyDraft } from "../reply-draft";

/** The SDK would add facts about the machine, and headers from the environment that are meant for another server. */
const SDK_HEADERS = /^(accept|content-type|user-agent)$/;

class Client extends OpenAI {
  constructor({ url, apiKey, headers: own }: Endpoint) {
    super({
      baseURL: url,
      apiKey: apiKey || "none",
      maxRetries: 0,
      logLevel: "off",
      timeout: NEVER_MS,
      fetch(address, init) {
        const kept = [...new Headers(init?.headers)].filter(([name]) => SDK_HEADERS.test(name));
        const headers = { ...Object.fromEntries(kept), ...(apiKey && { authorization: `Bearer ${apiKey}` }), ...own };
        return httpFetch(address, { ...init, headers });
      },
    });
  }

  /** The SDK keeps only a body's `error` field, which Gemini, Mistral and others do not have. */
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    return new APIError(status, body, message, headers);
  }
}

export const dataUrl = ({ mediaType, base64 }: MediaBlock): string => `data:${mediaType};base64,${base64}`;

interface Dialect<Event> extends Pick<Protocol, "reasoning" | "quirks" | "callIds"> {
  path: string;
  body(request: ModelRequest, quirks: Quirks): object;
  reader(draft: ReplyDraft): (event: Event) => void;
}

function parseEvent(data: string): { error?: object } {
  try {
    return Object(JSON.parse(data));
  } catch {
    throw malformedReply();
  }
}

export function openAiProtocol<Event>(endpoint: Endpoint, { path, body, reader, ...rules }: Dialect<Event>): Protocol {
  const client = new Client(endpoint);
  const json: Protocol["json"] = (request, quirks) => wireJson(body(request, quirks));
  // The base URL stands for /v1. A local server's own metadata lies beside that.
  const ask: Ask = (asked, options) => {
    const address = asked.startsWith("/v1/") ? asked.slice(3) : endpoint.url.replace(/\/v1$/, "") + asked;
    return client[options.body ? "post" : "get"](address, options);
  };
  return {
    ...rules,
    json,
    ask,
    async *stream(request, quirks, draft, signal) {
      if (request.serverSummary !== undefined) throw misconfigured(t("Only Claude models have server compaction."));
      if (request.maxTokens === 0) {
        // These servers have no way to renew a cache.
        draft.stop = "length";
        return;
      }
      const headers = { "content-type": "application/json", accept: "text/event-stream, application/json" };
      const response = await client.post(path, { body: json(request, quirks), headers, signal }).asResponse();
      const read = reader(draft);
      // The SDK's own stream hides [DONE], and so waits for a gateway to close the connection.
      for await (const { data } of _iterSSEMessages(response, new AbortController())) {
        if (!data.trim() || draft.ended) continue;
        if (data.startsWith("[DONE]")) draft.ended = true;
        else {
          const event = parseEvent(data);
          if (event.error) throw streamError(event);
          const before = draft.size;
          draft.count();
          read(event as Event);
          // Some gateways keep a connection alive with chunks that hold nothing.
          if (draft.size === before && !draft.stop) continue;
        }
        yield;
      }
      if (!draft.usage) requireEventStream(response, endpoint);
    },
  };
}

export const streamError = (body: object): APIError => new APIError(undefined, body, undefined, undefined);
