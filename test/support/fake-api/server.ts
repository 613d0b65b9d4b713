import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { readableBy } from "./binding";
import { PromptCache } from "./cache";
import { metadataAt, modelOf } from "./catalogue";
import { generate } from "./generate";
import type { FakeApiOptions, FakeRequest, Scripted } from "./options";
import { overflowOf } from "./overflow";
import { flatten, type Prompt } from "./prompt";
import { defaultKind, recordOf } from "./record";
import { type FakeReply, httpError, say, stopped, summary } from "./replies";
import { respond, sendError, sendJson } from "./respond";
import { brokenRule } from "./rules";
import type { Body } from "./wire";

export interface FakeApi {
  url: string;
  /** Every request to /v1/messages, refused ones included. */
  requests: FakeRequest[];
  /** The live options. */
  options: FakeApiOptions;
  /** The live queues. */
  steps: Scripted[];
  summaries: Scripted[];
  /** Why requests were refused. A correct client leaves this empty. */
  refusals(): string[];
  /** The first request, past or future, that passes `test`. */
  waitFor(test: (request: FakeRequest) => boolean): Promise<FakeRequest>;
  close(): Promise<void>;
}

const MAX_BYTES = 128 * 2 ** 20;

function hasLoneSurrogate(json: string): boolean {
  let found = false;
  if (/\\ud[89a-f]/i.test(json))
    JSON.parse(json, (key, value) => {
      found ||= !key.isWellFormed() || (typeof value === "string" && !value.isWellFormed());
    });
  return found;
}

/** A strict Messages API on loopback: it validates, bills and paces each request, and replies as scripted. */
export async function startFakeApi(initial: FakeApiOptions = {}): Promise<FakeApi> {
  const options = { ...initial, steps: [...(initial.steps ?? [])], summaries: [...(initial.summaries ?? [])] };
  const requests: FakeRequest[] = [];
  const crashes: string[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const cache = new PromptCache();

  function keyRefusal({ headers }: IncomingMessage | FakeRequest): FakeReply | undefined {
    const key = headers["x-api-key"] ?? headers.authorization?.replace(/^Bearer /, "");
    return options.apiKey && key !== options.apiKey ? httpError(401, "invalid API key") : undefined;
  }

  async function scriptedReply(request: FakeRequest): Promise<FakeReply> {
    if (request.kind === "warm") return stopped("max_tokens");
    const custom = await options.reply?.(request);
    if (custom) return custom;
    const next =
      request.kind === "summary" ? (options.summaries.shift() ?? summary()) : (options.steps.shift() ?? say("Done."));
    return typeof next === "function" ? next(request) : next;
  }

  async function answer(request: FakeRequest, prompt: Prompt, json: string, response: ServerResponse): Promise<void> {
    const { body } = request;
    const now = (options.now ?? Date.now)();
    const refuse = (reply: FakeReply) => {
      request.refusal = reply.error?.message;
      sendError(response, reply);
    };
    const model = modelOf(body.model, options);
    const denied = keyRefusal(request);
    if (denied || !model) return refuse(denied ?? httpError(404, `model: ${body.model}`));
    if (request.bytes > (options.maxBytes ?? MAX_BYTES))
      return refuse(httpError(413, "Request exceeds the maximum allowed number of bytes."));
    const betas = String(request.headers["anthropic-beta"] ?? "");
    const submission = { body, prompt, model, betas, binding: options.binding ?? true };
    const fault = hasLoneSurrogate(json)
      ? "The request body is not valid JSON: no low surrogate in string"
      : brokenRule(submission);
    if (fault) return refuse(httpError(400, fault));
    const limit = Math.min(model.contextTokens, options.enforcedLimit ?? Number.POSITIVE_INFINITY);
    const overflow = overflowOf(options.overflow ?? "anthropic", prompt.tokens, limit, body.max_tokens);
    if (overflow) return refuse(overflow);

    const reply = await scriptedReply(request);
    if (reply.error) return sendError(response, reply);
    const generated = generate(reply, submission, request.kind === "step");
    const { usage, commit } = cache.charge(body, prompt, now);
    request.usage = { ...usage, output_tokens: generated.outputTokens };
    await respond(response, request, { ...generated, reply, usage: request.usage, begin: commit }, options);
  }

  async function route(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const startedAt = performance.now();
    const path = new URL(incoming.url ?? "/", "http://localhost").pathname;
    if (!path.startsWith("/v1/messages")) {
      const metadata = metadataAt(path, options);
      const failure = keyRefusal(incoming) ?? (metadata === undefined ? httpError(404, path) : undefined);
      return failure ? sendError(response, failure) : sendJson(response, 200, metadata);
    }
    // A client that is killed while it sends has asked for nothing.
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const json = bytes.toString();
    const body: Body = JSON.parse(json);
    const prompt = flatten(body, readableBy(body.model));
    if (path.endsWith("/count_tokens")) return sendJson(response, 200, { input_tokens: prompt.tokens });

    const kind = (options.kindOf ?? defaultKind)(body);
    const facts = { kind, headers: incoming.headers, bytes: bytes.length, startedAt };
    const { request, forget } = recordOf(body, prompt, facts);
    response.on("close", () => {
      request.abandoned = request.endedAt === undefined && !response.writableEnded;
    });
    requests.push(request);
    const answered = answer(request, prompt, json, response);
    arrivals.emit("request");
    await answered;
    if (options.keepBodies === false) forget();
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) =>
    route(incoming, response).catch((error: Error) => {
      crashes.push(`The fake API could not answer: ${error.stack}`);
      if (response.headersSent) response.destroy();
      else sendError(response, httpError(400, String(error)));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    options,
    steps: options.steps,
    summaries: options.summaries,
    refusals: () => [...crashes, ...requests.flatMap(({ refusal }) => refusal ?? [])],
    async waitFor(test) {
      for (;;) {
        const found = requests.find(test);
        if (found) return found;
        await once(arrivals, "request");
      }
    },
    close: () => new Promise((closed) => server.close(() => closed()).closeAllConnections()),
  };
}
