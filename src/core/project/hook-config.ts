import { t } from "@vscode/l10n";
import type { JSONPath } from "jsonc-parser";
import * as z from "zod/mini";
import { type JsonConfig, parseJsonConfig } from "./json-config";
import type { Complain } from "./project-files";

/** What each event's matcher is tried against. */
const SUBJECTS = {
  PreCompact: ["manual", "auto"],
  PostCompact: ["manual", "auto"],
  SessionStart: ["startup", "resume", "clear", "compact"],
};
export type HookEvent = keyof typeof SUBJECTS;
const EVENTS = Object.keys(SUBJECTS) as HookEvent[];

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_TIMEOUT_SECONDS = 3600;

const Group = z.object({ matcher: z.nullish(z.string()), hooks: z.array(z.unknown()) });
const Handler = z.object({
  type: z._default(z.enum(["command"]), "command"),
  command: z.string().check(z.minLength(1)),
  args: z.optional(z.array(z.string())),
  timeout: z._default(z.coerce.number().check(z.positive()), DEFAULT_TIMEOUT_SECONDS),
});

export interface Hook {
  event: HookEvent;
  matcher: RegExp;
  command: string;
  timeoutSeconds: number;
  shown: string;
}

export async function parseHooks(text: string, complain: Complain): Promise<Hook[]> {
  const config = await parseJsonConfig(text, complain);
  if (!config || config.get(["disableAllHooks"], z.boolean())) return [];
  for (const event of EVENTS)
    if (config.get([event], z.unknown())) config.complain([event], t('{0} belongs inside "hooks".', event));
  return Object.keys(config.get(["hooks"], z.record(z.string(), z.unknown())) ?? {}).flatMap((name) => {
    const path = ["hooks", name];
    const groups = config.get(path, z.array(z.unknown())) ?? [];
    const event = EVENTS.find((known) => known.toLowerCase() === name.toLowerCase());
    if (event) return groups.flatMap((_, index) => hooksOfGroup(config, [...path, index], event));
    if (groups.length > 0)
      config.complain(path, t("{0} hooks do not run. Carryover runs {1}.", name, EVENTS.join(", ")));
    return [];
  });
}

function hooksOfGroup(config: JsonConfig, path: JSONPath, event: HookEvent): Hook[] {
  const group = config.get(path, Group);
  if (!group) return [];
  const written = group.matcher?.trim() || "*";
  let matcher: RegExp;
  try {
    matcher = new RegExp(written === "*" ? "" : written.replace(/ *[,|] */g, "|"), "i");
  } catch {
    config.complain([...path, "matcher"], t("The matcher {0} is not a valid regular expression.", written));
    return [];
  }
  if (!SUBJECTS[event].some((subject) => matcher.test(subject))) {
    config.complain([...path, "matcher"], t("{0} must be one of: {1}.", "matcher", SUBJECTS[event].join(", ")));
    return [];
  }
  return group.hooks.flatMap((_, index) => {
    const handler = config.get([...path, "hooks", index], Handler);
    if (!handler) return [];
    const command = handler.args ? [handler.command, ...handler.args].map(quote).join(" ") : handler.command;
    const timeoutSeconds = Math.min(handler.timeout, MAX_TIMEOUT_SECONDS);
    return { event, matcher, command, timeoutSeconds, shown: `${event} (${written}): ${command}` };
  });
}

/** With `args`, each word stays literal but for the project folder's placeholder. */
const quote = (word: string): string => `"${word.replace(/\$(?!\{CLAUDE_PROJECT_DIR\})|["`\\]/g, "\\$&")}"`;
