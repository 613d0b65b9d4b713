import type { Block, Usage } from "./wire";

export interface ScriptedBlock extends Block {
  /** For a call: streamed in place of its input. */
  json?: string;
}

/** How a stream fails halfway: the connection drops, it ends early but cleanly, or it sends an `error` event. */
export type StreamFault = "reset" | "early-end" | "stream-error";

export interface FakeReply {
  content: ScriptedBlock[];
  /** By default `tool_use` if there is a call, else `end_turn`. */
  stop?: string;
  error?: { status: number; type: string; message: string; code?: string; headers?: Record<string, string> };
  fault?: StreamFault;
  /** Reported in place of the counted usage. */
  usage?: Partial<Usage>;
  /** Sends the event that carries the usage twice. */
  repeatUsage?: boolean;
  /** The stream stands still halfway until this resolves. */
  stall?: Promise<unknown>;
  /** Called when the client is about to have the whole reply. */
  delivered?(): void;
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  409: "conflict_error",
  413: "request_too_large",
  429: "rate_limit_error",
  504: "timeout_error",
  529: "overloaded_error",
};

export const say = (text: string): FakeReply => ({ content: [{ type: "text", text }] });

export const think = (thinking: string): FakeReply => ({ content: [{ type: "thinking", thinking }] });

/** The server gives the call its id, unless `id` does. */
export const call = (name: string, input: unknown = {}, id?: string): FakeReply => ({
  content: [{ type: "tool_use", id, name, input }],
});

/** A call that the output limit cut off in the middle of its JSON. */
export const cutCall = (name: string, json: string): FakeReply => ({
  content: [{ type: "tool_use", name, input: {}, json }],
  stop: "max_tokens",
});

/** One reply of several parts, such as `together(say("Looking."), call("read_file", a), call("read_file", b))`. */
export const together = (...replies: FakeReply[]): FakeReply => ({
  ...Object.assign({}, ...replies),
  content: replies.flatMap(({ content }) => content),
});

interface SummaryParts {
  goal?: string;
  /** The user's words. */
  instructions?: string[];
  decisions?: string[];
  open?: string[];
  files?: string[];
  current?: string;
  next?: string[];
  retired?: string[];
}

/** A well-formed summary. */
export function summary(parts: SummaryParts = {}): FakeReply {
  const list = (items: string[] = []) => items.map((item) => `- ${item}`).join("\n");
  const sections = {
    Goal: parts.goal ?? "Finish the task that the user set, keeping the existing behaviour of the project intact.",
    ...(parts.instructions && { Instructions: list(parts.instructions.map((words) => `"${words}"`)) }),
    Decisions: list(parts.decisions),
    "Open problems": list(parts.open) + (parts.retired ? `\nRetired: ${parts.retired.join(", ")}` : ""),
    Files: list(parts.files),
    "Current work": parts.current ?? "The files that matter have been read, and the work is going on step by step.",
    "Next steps": list(parts.next ?? ["Carry on with the task."]),
  };
  const text = Object.entries(sections).map(([heading, body]) => `## ${heading}\n${body}`.trim());
  return say(`<summary>\n${text.join("\n\n")}\n</summary>`);
}

export function httpError(
  status: number,
  message = ERROR_TYPES[status] ?? "Internal server error",
  { type, code, retryAfterMs }: { type?: string; code?: string; retryAfterMs?: number } = {},
): FakeReply {
  const headers = retryAfterMs === undefined ? undefined : { "retry-after-ms": String(retryAfterMs) };
  return { content: [], error: { status, type: type ?? ERROR_TYPES[status] ?? "api_error", message, code, headers } };
}

export const broken = (fault: StreamFault, reply = say("This reply never gets to its end.")): FakeReply => ({
  ...reply,
  fault,
});

export const stopped = (stop: string, reply: FakeReply = { content: [] }): FakeReply => ({ ...reply, stop });

/** A reply to put in a queue now and give later: `steps.push(held.reply)`, then `held.release(say("Late."))`. */
export function hold(): { reply: Promise<FakeReply>; release(reply: FakeReply): void } {
  let release!: (reply: FakeReply) => void;
  const reply = new Promise<FakeReply>((resolve) => {
    release = resolve;
  });
  return { reply, release };
}
