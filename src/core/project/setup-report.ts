import { t } from "@vscode/l10n";
import type { Fault } from "./project-files";

export type SetupKind = "rule" | "skill" | "command" | "agent" | "server" | "hook" | "setting" | "file";

/**
 * - `active`: in every window, or running.
 * - `ready`: loads when it is needed.
 * - `waiting`: needs the user's approval, trust or sign-in.
 * - `off`: switched off, excluded or replaced by another.
 * - `unsupported`: recognised, but without effect here.
 * - `failed`: a file or program that is at fault.
 */
export type SetupState = "active" | "ready" | "starting" | "waiting" | "off" | "unsupported" | "failed";

/** One line of the Set-up view. */
export interface SetupItem {
  kind: SetupKind;
  name: string;
  state: SetupState;
  /** When it applies, or why it does not. */
  detail?: string;
  /** The part of it that is not supported. */
  caveat?: string;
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

export const replacedBy = ({ label }: { label: string }): Pick<SetupItem, "state" | "detail"> => ({
  state: "off",
  detail: t("The one of the same name in {0} is used.", label),
});

export const noEffect = (fields: string[]): string | undefined =>
  fields.length > 0 ? t("No effect here: {0}", fields.join(", ")) : undefined;

export function faultItem({ text, line, ...file }: Fault): SetupItem {
  const detail = line ? text.slice(`${file.label}:${line}: `.length) : text;
  return { kind: "file", name: file.label, state: "failed", detail, source: sourceOf(file, line) };
}
