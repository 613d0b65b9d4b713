export type SetupKind = "rule" | "skill" | "command" | "agent" | "server" | "hook" | "setting" | "file";

/**
 * - `active`: in every window, or running.
 * - `ready`: loads when it is needed.
 * - `waiting`: needs the user's approval, trust or sign-in.
 * - `off`: switched off, excluded or replaced by another.
 * - `unsupported`: recognised, but without effect here.
 * - `failed`: a file or program that is at fault.
 */
export type SetupState = "active" | "ready" | "waiting" | "off" | "unsupported" | "failed";

/** One line of the Set-up view. */
export interface SetupItem {
  kind: SetupKind;
  name: string;
  state: SetupState;
  /** When it applies, or why it does not. */
  detail?: string;
  /** The file that defines it. `path` is absolute. */
  source?: { path: string; label: string; line?: number };
  /** What it adds to every window. */
  tokens?: number;
  /** The absolute path of its log. */
  log?: string;
  /** What the user can do about it: `command` is a slash command. */
  action?: { label: string; command: string };
}

export const sourceOf = ({ path, label }: { path: string; label: string }, line?: number): SetupItem["source"] => ({
  path,
  label,
  line,
});
