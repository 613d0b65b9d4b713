import { homedir } from "node:os";
import { basename, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { childEnvironment } from "../workspace/shell";
import type { ServerConfig } from "./mcp-config";
import type { ProjectFiles } from "./project-files";
import type { ProjectHost } from "./project-host";

const VARIABLE = /\$\{([^{}]+?)(?::-([^{}]*))?\}/g;

export type Endpoint =
  | { command: string; args: string[]; cwd: string; env: Record<string, string> }
  | { url: string; headers: Record<string, string>; sse: boolean };

/** The values of a server's `${input:id}` variables. They may be secrets, so they are kept in memory alone. */
export async function askInputs(
  server: ServerConfig,
  host: ProjectHost,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const values = new Map<string, string>();
  for (const [, name = ""] of server.shown.matchAll(VARIABLE)) {
    if (!name.startsWith("input:") || values.has(name)) continue;
    const input = server.inputs.find(({ id }) => `input:${id}` === name);
    const question = t("The MCP server {0} needs: {1}", server.name, input?.description ?? name);
    const answer = await host.ask?.(
      { kind: "question", question, choices: input?.default ? [input.default] : [] },
      signal,
    );
    const value = answer ? answer.accepted && answer.text : input?.default;
    if (typeof value === "string") values.set(name, value);
  }
  return values;
}

/** Fills in the variables of both formats. They see the environment without our key. */
export function endpointOf(
  server: ServerConfig,
  root: string,
  inputs: ReadonlyMap<string, string>,
  files: ProjectFiles,
  keys: string[],
): Endpoint {
  const environment = withoutKeys(childEnvironment(), keys);
  const known = new Map([
    ...Object.entries(environment).map(([name, value]) => [caseless(name), value] as const),
    ...Object.entries({
      workspaceFolder: root,
      workspaceFolderBasename: basename(root),
      CLAUDE_PROJECT_DIR: root,
      userHome: homedir(),
      pathSeparator: sep,
      "/": sep,
    }).map(([name, value]) => [caseless(name), value] as const),
  ]);
  const expand = (text: string) =>
    text.replace(VARIABLE, (written, name: string, fallback?: string) => {
      const value = inputs.get(name) ?? known.get(caseless(name.replace(/^env:/, "")));
      if (value || fallback !== undefined) return value || (fallback ?? "");
      if (value === undefined && name.startsWith("input:"))
        throw new PlainError(t("No value was given for {0}.", written));
      if (value !== undefined || name.startsWith("env:")) return "";
      server.complain(t("{0} is not set, so the server {1} gets it as written.", written, server.name));
      return written;
    });
  const expandAll = (values: Record<string, string | null>) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value ?? "")]));

  const { launch } = server;
  if ("url" in launch)
    return { url: expand(launch.url), headers: expandAll(launch.headers), sse: launch.type?.toLowerCase() === "sse" };
  const fromFile = launch.envFile ? withoutKeys(readEnvFile(resolve(root, expand(launch.envFile)), files), keys) : {};
  return {
    command: expand(launch.command),
    args: launch.args.map(expand),
    cwd: resolve(root, expand(launch.cwd ?? ".")),
    env: { CLAUDE_PROJECT_DIR: root, ...fromFile, ...expandAll(launch.env) },
  };
}

/** A local server's placeholder key, such as "1", is too short to count. */
const withoutKeys = (variables: Record<string, string>, keys: string[]): Record<string, string> =>
  Object.fromEntries(
    Object.entries(variables).filter(([, value]) => !keys.some((key) => key.length >= 16 && value.includes(key))),
  );

const caseless = (name: string): string => (process.platform === "win32" ? name.toUpperCase() : name);

/** It may be on the ignore list, as .env is: the user approved it by name, and it goes to the server's process alone. */
function readEnvFile(path: string, files: ProjectFiles): Record<string, string> {
  const real = files.workspace.resolve(path);
  if (!files.workspace.contains(real))
    throw new PlainError(t("{0} is outside the workspace, so it was left out.", real));
  const file = files.readUnchecked(real);
  if (!file) throw new PlainError(t("Its envFile {0} cannot be read.", files.workspace.label(real)));
  return parseEnv(file.text) as Record<string, string>;
}
