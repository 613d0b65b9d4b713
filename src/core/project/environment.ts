import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import type { ClaudeSettings, SettingsFile } from "./claude-settings";
import type { Consent } from "./consent";
import { quoted, Word } from "./json-config";

/** These choose a model's endpoint or key, or steer an agent. A settings file must not reach them. */
const RESERVED = /^(ANTHROPIC_|CARRYOVER_|CLAUDE_CODE_|OPENAI_(API_KEY|BASE_URL)$)/i;

/** The `env` of Claude Code's settings. It is for commands, hooks and servers, and never for this process. */
export class Environment {
  constructor(
    private readonly settings: ClaudeSettings,
    private readonly consent: Consent,
  ) {}

  /** Asks about a repository's variables, as one such as PATH decides which programs run. */
  async approved(signal: AbortSignal): Promise<Record<string, string>> {
    const approved: Variable[] = [];
    for (const source of await this.settings.all()) {
      const usable = variablesOf(source).filter(({ name }) => !RESERVED.test(name));
      approved.push(
        ...(source.scope === "personal" ? usable : await this.consent.allowed(source.file, usable, signal)),
      );
    }
    return Object.fromEntries(approved.map(({ name, value }) => [name, value]));
  }
}

interface Variable {
  name: string;
  value: string;
  shown: string;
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
