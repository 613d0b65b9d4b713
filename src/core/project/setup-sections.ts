// How the Set-up view and /setup arrange their items. The webview loads this too.
import { t } from "@vscode/l10n";
import { exactTokens, sum } from "../base/text";
import type { SetupItem } from "./setup-report";

export interface SetupSection {
  id: string;
  title: string;
  items: SetupItem[];
  tokens: number;
}

const titles = () => ({
  waiting: t("Waiting for you"),
  failed: t("Problems"),
  rule: t("Rules"),
  command: t("Commands"),
  skill: t("Skills"),
  agent: t("Subagents"),
  server: t("MCP servers"),
  hook: t("Hooks"),
  setting: t("Settings"),
  unsupported: t("Not supported"),
});

/** What needs the user comes first. */
export function setupSections(all: SetupItem[]): SetupSection[] {
  const byId = titles();
  return Object.entries(byId).flatMap(([id, title]) => {
    const items = all.filter(({ state, kind }) => (state in byId ? state : kind) === id);
    return items.length > 0 ? { id, title, items, tokens: setupTokens(items) } : [];
  });
}

const setupTokens = (items: SetupItem[]): number => sum(items, ({ tokens = 0 }) => tokens);

/** Those that wait without an action of their own are settled by `/setup approve`. */
export const needsApproval = ({ state, action }: SetupItem): boolean => state === "waiting" && !action;

export const placeOf = ({ label, line }: NonNullable<SetupItem["source"]>): string =>
  line ? `${label}:${line}` : label;

export const nothingSetUp = (): string =>
  t(
    "Nothing is set up here. Rules, commands, subagents and MCP servers of Claude Code, Copilot, Cursor and Cline are read as they are. AGENTS.md is a good start.",
  );

export const setupTotal = (items: SetupItem[]): string =>
  t("Your set-up adds about {0} tokens to every window.", exactTokens(setupTokens(items)));

/** For a terminal. */
export function setupText(items: SetupItem[]): string {
  if (items.length === 0) return nothingSetUp();
  const sections = setupSections(items).map(({ title, items }) =>
    [
      title,
      ...items.flatMap(linesOf),
      ...(items.some(needsApproval) ? [`  ${t("To decide: {0}", "/setup approve")}`] : []),
    ].join("\n"),
  );
  return [setupTotal(items), ...sections].join("\n\n");
}

function linesOf({ name, source, tokens, detail, caveat, log, state, action }: SetupItem): string[] {
  const place = source && placeOf(source);
  const title = source?.label === name ? place : name;
  const facts = [title !== place && place, tokens && t("{0} tokens", exactTokens(tokens))].filter(Boolean);
  const notes = [
    detail,
    caveat,
    log && t("Log: {0}", log),
    state !== "active" && action && `${action.label}: ${action.command}`,
  ];
  return [
    `  ${title}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}`,
    ...notes.filter(Boolean).map((note) => `    ${note}`),
  ];
}
