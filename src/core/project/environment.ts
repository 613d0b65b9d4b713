import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import type { ClaudeSettings, SettingsFile } from "./claude-settings";
import type { Consent } from "./consent";
import { quoted, Word } from "./json-config";
import { type SetupItem, sourceOf } from "./setup-report";

/** These choose a model's endpoint or key, or steer an agent. A settings file must not reach them. */
const RESERVED = /^(ANTHROPIC_|CARRYOVER_|CLAUDE_CODE_|OPENAI_(API_KEY|BASE_URL)$)/i;

interface Variable {
  name: string;
  value: string;
  shown: string;
}

/** The `env` of Claude Code's settings. It is for commands, hooks and servers, and never for this process. */
export class Environment {
  constructor(
    private readonly settings: ClaudeSettings,
    private readonly consent: Consent,
  ) {}

  /** With a signal, it asks about a repository's variables: one such as PATH decides which programs run. */
  async approved(signal?: AbortSignal): Promise<Record<string, string>> {
    const approved: Variable[] = [];
    for (const source of await this.settings.all()) {
      const usable = variablesOf(source).filter(({ name }) => !RESERVED.test(name));
      approved.push(
        ...(source.scope === "personal" ? usable : await this.consent.allowed(source.file, usable, signal)),
      );
    }
    return Object.fromEntries(approved.map(({ name, value }) => [name, value]));
  }

  /** By name alone, as a value may be a secret. */
  async report(): Promise<SetupItem[]> {
    const items: SetupItem[] = [];
    for (const source of await this.settings.all()) {
      const { file, config, scope } = source;
      const variables = variablesOf(source);
      const approved = scope === "personal" ? variables : await this.consent.allowed(file, variables);
      const stateOf = (variable: Variable): Pick<SetupItem, "state" | "detail"> => {
        if (RESERVED.test(variable.name))
          return {
            state: "unsupported",
            detail: t("A settings file cannot set up the agent, its endpoint or its key."),
          };
        if (approved.includes(variable)) return { state: "active", detail: t("For commands, hooks and servers") };
        return { state: "waiting", detail: t("Needs your approval") };
      };
      for (const variable of variables) {
        const line = config.lineOf(["env", variable.name]);
        items.push({
          kind: "setting",
          name: `env.${variable.name}`,
          source: sourceOf(file, line),
          ...stateOf(variable),
        });
      }
    }
    return items;
  }
}

function variablesOf({ config }: SettingsFile): Variable[] {
  return Object.keys(config.get(["env"], z.record(z.string(), z.unknown())) ?? {}).flatMap((name) => {
    const value = config.get(["env", name], Word);
    if (value === undefined) return [];
    if (/^[^=\0]+$/.test(name) && !value.includes("\0"))
      return { name, value, shown: `env ${quoted(name)}=${quoted(value)}` };
    config.complain(["env", name], t("{0} does not have a usable value.", `env.${name}`));
    return [];
  });
}
