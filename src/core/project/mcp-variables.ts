import { homedir } from "node:os";
import { basename, resolve, sep } from "node:path";
import { parseEnv } from "node:util";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { redactKeys } from "../base/secrets";
import { childEnvironment } from "../workspace/process-environment";
import type { OAuthOptions, ServerConfig } from "./mcp-config";
import type { ProjectFiles } from "./project-files";
import type { ProjectHost } from "./project-host";

const VARIABLE = /\$\{([^{}]+?)(?::-([^{}]*))?\}/g;

export type LocalEndpoint = { command: string; args: string[]; cwd: string; env: Record<string, string> };
export type RemoteEndpoint = { url: string; headers: Record<string, string>; sse: boolean; oauth?: OAuthOptions };
export type Endpoint = LocalEndpoint | RemoteEndpoint;

/** The values of `${input:id}` variables. They may be secrets, so they are kept in memory alone. */
export type Inputs = Map<string, { value: string; secret: boolean }>;

export const inputsOf = ({ shown }: ServerConfig): string[] => [
  ...new Set([...shown.matchAll(VARIABLE)].map(([, name = ""]) => name).filter((name) => name.startsWith("input:"))),
];

/** Adds to `inputs` those that `server` needs and no other server of its file has asked for. */
export async function askInputs(server: ServerConfig, inputs: Inputs, host: ProjectHost, signal: AbortSignal) {
  for (const name of inputsOf(server).filter((one) => !inputs.has(one))) {
    const input = server.inputs.find(({ id }) => `input:${id}` === name);
    const secret = input?.password === true;
    const question = t("The MCP server {0} needs: {1}", server.name, input?.description ?? name);
    const options = input?.options?.map((option) => (typeof option === "string" ? option : option.value));
    const choices = secret ? [] : (options ?? (input?.default ? [input.default] : []));
    const answer = await host.ask?.({ kind: "question", question, choices, ...(secret && { secret }) }, signal);
    const value = answer ? answer.accepted && (answer.text || input?.default) : input?.default;
    if (typeof value === "string") inputs.set(name, { value, secret });
  }
}

interface Surroundings {
  root: string;
  inputs: Inputs;
  /** The approved `env` of the settings files. */
  variables: Record<string, string>;
  files: ProjectFiles;
  keys: string[];
  /** Told of each variable that has no value. */
  unset(written: string): void;
}

/** Fills in the variables of all three formats. They see the environment without our key. */
export function endpointOf({ launch }: ServerConfig, surroundings: Surroundings): Endpoint {
  const { root, inputs, variables, files, keys } = surroundings;
  const environment = withoutKeys({ ...childEnvironment(), ...variables }, keys);
  const known = new Map([
    ...Object.entries(environment).map(([name, value]) => [caseless(name), value] as const),
    ...Object.entries({
      workspaceFolder: root,
      workspaceFolderBasename: basename(root),
      CLAUDE_PROJECT_DIR: root,
      userHome: files.personal?.home ?? homedir(),
      pathSeparator: sep,
      "/": sep,
    }).map(([name, value]) => [caseless(name), value] as const),
  ]);
  const expand = (text: string) =>
    text.replace(VARIABLE, (written, name: string, fallback?: string) => {
      const value = inputs.get(name)?.value ?? known.get(caseless(name.replace(/^env:/, "")));
      if (value || fallback !== undefined) return value || (fallback ?? "");
      if (value === undefined && name.startsWith("input:"))
        throw new PlainError(t("No value was given for {0}.", written));
      if (value !== undefined || name.startsWith("env:")) return "";
      surroundings.unset(written);
      return written;
    });
  const expandAll = (values: Record<string, string | null>) =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value ?? "")]));

  if ("url" in launch)
    return {
      url: expand(launch.url),
      headers: expandAll(launch.headers),
      sse: launch.type?.toLowerCase() === "sse",
      oauth: launch.oauth,
    };
  const fromFile = launch.envFile ? withoutKeys(readEnvFile(resolve(root, expand(launch.envFile)), files), keys) : {};
  return {
    command: expand(launch.command),
    args: launch.args.map(expand),
    cwd: resolve(root, expand(launch.cwd ?? ".")),
    env: { CLAUDE_PROJECT_DIR: root, ...withoutKeys(variables, keys), ...fromFile, ...expandAll(launch.env) },
  };
}

const withoutKeys = (variables: Record<string, string>, keys: string[]): Record<string, string> =>
  Object.fromEntries(Object.entries(variables).filter(([, value]) => redactKeys(value, keys) === value));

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
