import type * as z from "zod/mini";
import type { Facts } from "../journal/entries";
import type { MediaType } from "../models/messages";
import type { Workspace } from "../workspace/workspace";

/** What a call is about to touch. Permission is judged on this alone. Paths are absolute, with symlinks resolved. */
export type Access =
  /** `job`: it waits for a command that is running already, and gives its output. */
  | { kind: "none"; job?: true }
  | { kind: "read"; path: string }
  /** `before` is missing for a new file. */
  | { kind: "edit"; path: string; before?: string; after: string }
  /** A change by the notes tool, which the mode does not hold up. `removes` if it deletes or rewords a note. */
  | { kind: "notes"; path: string; before?: string; after: string; removes: boolean }
  | { kind: "command"; command: string; outsideSandbox?: true }
  /** `host` includes a port that is not the usual one. */
  | { kind: "fetch"; url: string; host: string }
  /** A command in the sandbox is connecting to `host`. */
  | { kind: "network"; host: string; command: string }
  | { kind: "external"; server: string; tool: string; input: string };

export interface ToolOutput {
  /** The whole output. The loop stores it for `recall`, and cuts what it sends to `budgetTokens`. */
  text: string;
  /** A leaner form to send instead, such as a condensed log. */
  lean?: string;
  /** From a tool that pages: the output for another budget. It may then use all that the step has left. */
  within?(tokens: number): Pick<ToolOutput, "text" | "facts">;
  /** Images and PDFs for the model to look at. `tokens` is an estimate. */
  media?: { label: string; mediaType: MediaType; bytes: Buffer; tokens: number }[];
  failed?: boolean;
  /** Never cleared from the context. */
  keep?: boolean;
  facts?: Omit<Facts, "changed">;
  changed?: { path: string; before?: string; after: string };
  /** What the user said in the course of the call. It is journalled as theirs, not as output. */
  userWords?: string;
}

export interface CallContext {
  callId: string;
  workspace: Workspace;
  signal: AbortSignal;
  /** The most that the model will be sent of this result. */
  budgetTokens: number;
  /** Shows output to the user while the call runs. */
  progress(text: string): void;
  /** Whether the model can look at this kind of file. */
  accepts?(type: MediaType): boolean;
  /** Whether the model has read or written the file when it held `text`. */
  hasSeen?(path: string, text: string): boolean;
  /**
   * For what a call finds that it must touch only once it runs. Approves all the steps, then runs them in order.
   * Rejects, having run none, if one is refused.
   */
  perform?(steps: PreparedCall[]): Promise<ToolOutput[]>;
}

export interface PreparedCall {
  access: Access;
  /** What a `PreToolUse` hook said about the call. */
  hook?: { decision: "allow" | "ask"; reason?: string };
  /** `asked`: the user was shown this call, and approved it. */
  run(approval?: { asked: boolean }): Promise<ToolOutput>;
}

/** `prepare` changes nothing. Both steps throw a `PlainError` that tells the model what to do differently. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodMiniType<Input>;
  /** May run at the same time as its neighbours. */
  parallel?: boolean;
  /** Whether a call changes files. If such a call fails, the commands after it in the same reply are not run. */
  edits?(input: Input): boolean;
  /** The path, command or query of a call, for its row and its stub. */
  target(input: Input, workspace: Workspace): string;
  prepare(input: Input, context: CallContext): Promise<PreparedCall>;
}

/** Infers the input type from the schema. */
export const defineTool = <Input>(tool: Tool<Input>): Tool => tool;
