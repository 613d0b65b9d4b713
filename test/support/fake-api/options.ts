import type { IncomingHttpHeaders } from "node:http";
import type { OverflowWording } from "./overflow";
import type { FakeReply } from "./replies";
import type { Body, Usage } from "./wire";

export type RequestKind = "step" | "summary" | "warm";

/** One request to /v1/messages, recorded as it arrives and filled in as it is answered. */
export interface FakeRequest {
  kind: RequestKind;
  body: Body;
  headers: IncomingHttpHeaders;
  /** Tools, system prompt and messages as one text. */
  readonly text: string;
  /** The text that ends the last user message. */
  lastText: string;
  /** The texts of the tool results that follow the last assistant message. */
  results: string[];
  tokens: number;
  bytes: number;
  /** Why the server itself refused the request. A scripted error is not a refusal. */
  refusal?: string;
  usage?: Usage;
  /** How long a real model would have taken. */
  seconds?: number;
  /** By `performance.now()`. */
  startedAt: number;
  endedAt?: number;
  /** The client hung up before the reply was whole. */
  abandoned?: boolean;
}

type Awaitable<Value> = Value | Promise<Value>;

export type Scripted = Awaitable<FakeReply> | ((request: FakeRequest) => Awaitable<FakeReply>);

export interface FakeModel {
  name?: string;
  /** As advertised and enforced. Default: 20,000. */
  contextTokens?: number;
  /** Default: half the context, and at most 128,000. */
  maxReplyTokens?: number;
  /** False refuses adaptive thinking and effort. */
  thinks?: boolean;
}

/** The `FakeModel` fields are the defaults for every model id. All options may be changed while the server runs. */
export interface FakeApiOptions extends FakeModel {
  /** Models that differ from the defaults. `false` makes one unknown to the server. */
  models?: Record<string, FakeModel | false>;
  /** The largest prompt accepted, when that is less than advertised. */
  enforcedLimit?: number;
  overflow?: OverflowWording;
  /** A larger body is a 413. */
  maxBytes?: number;
  /** Any other key is a 401. */
  apiKey?: string;
  /** False answers 404 under /v1/models. */
  modelsApi?: boolean;
  /** Further GET paths and their JSON, such as llama.cpp's /props. */
  routes?: Record<string, unknown>;
  /** The current models' rules, and a signed, empty thinking block ahead of each step that has none. Default: on. */
  binding?: boolean;
  /** Milliseconds, for cache expiry. */
  now?(): number;
  /** Paces replies like a real model, this many times faster. Default: no pacing. */
  speed?: number;
  /** Characters in one streamed delta. Default: 200. */
  chunkSize?: number;
  /** False forgets the body and texts of each request once it is answered. */
  keepBodies?: boolean;
  /** For clients whose summary requests look different. */
  kindOf?(body: Body): RequestKind;
  /** Replies in order. With none left, a step gets "Done." and a summary request a well-formed summary. */
  steps?: Scripted[];
  summaries?: Scripted[];
  /** Asked first, for steps and summaries alike. `undefined` leaves the request to the queues. */
  reply?(request: FakeRequest): Awaitable<FakeReply | undefined>;
}
