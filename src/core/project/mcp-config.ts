import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import { parseJsonConfig, quoted, Word } from "./json-config";
import type { Complain } from "./project-files";

const Local = z.object({
  command: z.string(),
  args: z._default(z.array(Word), []),
  env: z._default(z.record(z.string(), z.nullable(Word)), {}),
  cwd: z.optional(z.string()),
  envFile: z.optional(z.string()),
});
/** For a server that does not register clients by itself. */
const OAuth = z.object({
  clientId: z.optional(z.string()),
  callbackPort: z.optional(z.int().check(z.gte(1), z.lte(65535))),
  scopes: z.optional(z.string()),
});
const Remote = z.object({
  type: z.optional(z.string()),
  url: z.string(),
  headers: z._default(z.record(z.string(), Word), {}),
  oauth: z.optional(OAuth),
});
const Kind = z.object({
  type: z.optional(
    z.pipe(
      z.string().check(z.toLowerCase()),
      z.enum(["stdio", "local", "http", "streamable-http", "streamablehttp", "sse"]),
    ),
  ),
  url: z.optional(z.unknown()),
  disabled: z.optional(z.boolean()),
  sandboxEnabled: z.optional(z.boolean()),
});
const Input = z.object({
  id: z.string(),
  description: z.optional(z.string()),
  default: z.optional(z.string()),
  password: z.optional(z.boolean()),
  options: z.optional(z.array(z.union([z.string(), z.object({ value: z.string() })]))),
});
const FIELDS_WITHOUT_EFFECT = ["headersHelper", "auth", "autoApprove", "alwaysAllow", "timeout", "dev"];

export type OAuthOptions = z.infer<typeof OAuth>;
type Launch = z.infer<typeof Local> | z.infer<typeof Remote>;

export interface ServerConfig {
  name: string;
  /** As written, with its variables. */
  launch: Launch;
  inputs: z.infer<typeof Input>[];
  shown: string;
  /** Its entry says `"disabled": true`. */
  disabled: boolean;
  line: number;
  fieldsWithoutEffect: string[];
  complain(problem: string): void;
}

/** Reads both shapes: `mcpServers` as in .mcp.json, and `servers` as in .vscode/mcp.json. */
export async function parseServers(text: string, complain: Complain): Promise<ServerConfig[]> {
  const config = await parseJsonConfig(text, complain);
  if (!config) return [];
  const Table = z.record(z.string(), z.unknown());
  const top = Object.keys(config.get([], Table) ?? {}).filter((key) => key !== "inputs" && key !== "$schema");
  const sections = top.filter((key) => /^(mcp)?servers$/i.test(key));
  if (sections.length === 0 && top.length > 0)
    config.complain([], t('Servers belong inside "mcpServers" or "servers".'));
  const inputs = config.get(["inputs"], z.array(Input)) ?? [];

  return sections.flatMap((section) =>
    Object.keys(config.get([section], Table) ?? {}).flatMap((name) => {
      const path = [section, name];
      const kind = config.get(path, Kind);
      if (!kind) return [];
      if (kind.sandboxEnabled) {
        config.complain(path, t("{0} asks for a sandbox, which Carryover lacks, so it does not run.", name));
        return [];
      }
      const remote = kind.type ? kind.type !== "stdio" && kind.type !== "local" : kind.url !== undefined;
      const launch = config.get<Launch>(path, remote ? Remote : Local);
      if (!launch) return [];
      const complain = (problem: string) => config.complain(path, problem);
      return {
        name,
        launch,
        inputs,
        shown: `${quoted(name)}: ${show(launch)}`,
        disabled: kind.disabled === true,
        line: config.lineOf(path),
        fieldsWithoutEffect: FIELDS_WITHOUT_EFFECT.filter((field) => config.get([...path, field], z.unknown())),
        complain,
      };
    }),
  );
}

const pairs = (values: Record<string, string | null>): string[] =>
  Object.entries(values).map(([name, value]) => `${quoted(name)}=${value === null ? "" : quoted(value)}`);

/** One line that leaves nothing out, since the user's approval is of this line. */
function show(launch: Launch): string {
  if ("url" in launch)
    return [quoted(launch.url), ...pairs(launch.headers).map((pair) => `(header ${pair})`)].join(" ");
  return [
    ...pairs(launch.env),
    ...[launch.command, ...launch.args].map(quoted),
    ...(launch.cwd ? [`(cwd ${quoted(launch.cwd)})`] : []),
    ...(launch.envFile ? [`(envFile ${quoted(launch.envFile)})`] : []),
  ].join(" ");
}
