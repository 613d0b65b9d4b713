/** Ends a rule that allows no further arguments. */
export const EXACT_RULE = " $";

/** `reason` says why a mode that would not ask does. `rules` are what "always allow" would save. */
type Question =
  | { kind: "edit"; path: string; before?: string; after: string; reason?: string }
  | { kind: "read"; path: string; reason?: string }
  | { kind: "command"; command: string; reason?: string; rules?: string[] }
  | { kind: "external"; server: string; tool: string; input: string; rules?: string[] }
  /** The first connection to `host`: to fetch `url`, or by a `command` that is running in the sandbox. */
  | { kind: "connect"; host: string; url?: string; command?: string; reason?: string; rules?: string[] }
  /** A `secret` answer is masked as it is typed, and kept nowhere. */
  | { kind: "question"; question: string; choices: string[]; secret?: boolean }
  | { kind: "plan"; plan: string }
  /** A repository's hooks or MCP servers, before they first run. */
  | { kind: "programs"; file: string; commands: string[] };

/** `callId` is the tool call that waits for the answer, and `agent` the subagent that made it. */
export type Ask = Question & { callId?: string; agent?: string };

/** `text` is the reason for refusing, the answer to a question, or the plan as the user edited it. */
export interface Answer {
  accepted: boolean;
  text?: string;
  /** The user's version of a plan that they refused. */
  edited?: string;
  /** Saves the `rules`. For an edit, accepts the others of this turn. */
  always?: boolean;
}

/** Rejects when `signal` aborts. */
export type AskUser = (ask: Ask, signal: AbortSignal) => Promise<Answer>;
