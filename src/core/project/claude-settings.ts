import { t } from "@vscode/l10n";
import type { JSONPath } from "jsonc-parser";
import * as z from "zod/mini";
import { whyUnsupported } from "../permissions/guards";
import { type JsonConfig, recoverJsonConfig } from "./json-config";
import { oncePerFile, type ProjectFile, type ProjectFiles } from "./project-files";
import { type SetupItem, sourceOf } from "./setup-report";

const PROJECT_FILES = [
  ["project", ".claude/settings.json"],
  ["local", ".claude/settings.local.json"],
] as const;

/** The keys that have an effect here. */
const USED = [
  "$schema",
  "hooks",
  "disableAllHooks",
  "env",
  "claudeMdExcludes",
  "disabledMcpjsonServers",
  "permissions.deny",
  "permissions.ask",
];
const GRANTS = [
  "permissions.allow",
  "permissions.defaultMode",
  "permissions.additionalDirectories",
  "enableAllProjectMcpServers",
  "enabledMcpjsonServers",
];

export interface SettingsFile {
  /** A personal file is the user's own, so what it starts needs no approval. */
  scope: "personal" | "project" | "local";
  /** The workspace folder that it applies to: for a personal file, the first. */
  root: string;
  file: ProjectFile;
  config: JsonConfig;
}

/** Claude Code's settings files, fresh from disk. */
export class ClaudeSettings {
  private readonly parse = oncePerFile((file) => recoverJsonConfig(file.text, this.files.complain(file)));

  constructor(private readonly files: ProjectFiles) {}

  /** Weakest first: personal, then each folder's shared and local file. One that cannot be read is reported. */
  async all(including?: "damaged"): Promise<SettingsFile[]> {
    const { files } = this;
    const { root, roots } = files.workspace;
    const candidates = [
      ...files.findPersonal(["settings.json"]).map((path) => ({ scope: "personal" as const, root, path })),
      ...roots.flatMap((root) =>
        PROJECT_FILES.flatMap(([scope, name]) => files.find(root, [name]).map((path) => ({ scope, root, path }))),
      ),
    ];
    const found: SettingsFile[] = [];
    for (const { scope, root, path } of candidates) {
      // These files hold guards, so nothing may switch them off: not the ignore list, and not where a link leads.
      const file = files.read(path, { personal: true });
      // In the home folder, the project's file is the personal one.
      if (!file || found.some((other) => other.file.path === file.path)) continue;
      const parsed = await this.parse(file);
      if (parsed && (!parsed.damaged || including)) found.push({ scope, root, file, config: parsed.config });
    }
    return found;
  }

  /** A list adds up across the files. Lists only restrict, so what is left of one in a damaged file still counts. */
  async list(path: JSONPath): Promise<{ value: string; source: SettingsFile; line: number }[]> {
    return (await this.all("damaged")).flatMap((source) =>
      (source.config.get(path, z.array(z.unknown())) ?? []).flatMap((_, index) => {
        const value = source.config.get([...path, index], z.string());
        return value === undefined ? [] : { value, source, line: source.config.lineOf([...path, index]) };
      }),
    );
  }

  /** Of a single value, the strongest file's counts. */
  async value<Value>(path: JSONPath, schema: z.ZodMiniType<Value>) {
    const values = (await this.all()).flatMap((source) => {
      const value = source.config.get(path, schema);
      return value === undefined ? [] : { value, source };
    });
    return values.at(-1);
  }

  /** The keys that have no effect here. */
  async unsupported(): Promise<SetupItem[]> {
    return (await this.all()).flatMap(({ file, config }) => {
      const keys = (path: string[]) => Object.keys(config.get(path, z.record(z.string(), z.unknown())) ?? {});
      return keys([])
        .flatMap((key) => (key === "permissions" ? keys([key]).map((inner) => [key, inner]) : [[key]]))
        .filter((path) => !USED.includes(path.join(".")))
        .map((path): SetupItem => {
          const name = path.join(".");
          const source = sourceOf(file, config.lineOf(path));
          return { kind: "setting", name, state: "unsupported", detail: whyUnused(name), source };
        });
    });
  }
}

export async function permissionItems(settings: ClaudeSettings): Promise<SetupItem[]> {
  const items: SetupItem[] = [];
  for (const effect of ["deny", "ask"])
    for (const { value, source, line } of await settings.list(["permissions", effect])) {
      const detail = whyUnsupported(value);
      const state = detail ? "unsupported" : "active";
      items.push({ kind: "setting", name: `${effect} ${value}`, state, detail, source: sourceOf(source.file, line) });
    }
  return items;
}

function whyUnused(key: string): string {
  if (GRANTS.includes(key)) return t("Only you can allow things, in Carryover's own settings or when it asks.");
  if (key === "mcpServers") return t("Servers are not read from this file. Move them to .mcp.json.");
  if (/plugins|marketplaces/i.test(key)) return t("Plugins are not loaded.");
  return t("This sets up Claude Code itself. Carryover has its own settings.");
}
