import { accessSync, constants, statSync } from "node:fs";
import { delimiter, extname, isAbsolute, join } from "node:path";

const KEY_NAME = /^ANTHROPIC_(API_KEY|AUTH_TOKEN|FOUNDRY_API_KEY|CUSTOM_HEADERS)$/i;
/** A local server's placeholder key, such as "1", must not take unrelated variables with it. */
const MIN_KEY_LENGTH = 16;

const withheld = new Set<string>();

/** For the key of another provider, once it is in use. */
export const withholdFromChildren = (key: string): void => void withheld.add(key);

/** The environment of the user's own terminal: ours, without the API key under any name, or what VS Code set for itself. */
export function childEnvironment(): Record<string, string> {
  const variables = Object.entries(process.env).map(([name, value = ""]) => ({ name, value }));
  const named = variables.filter(({ name }) => KEY_NAME.test(name)).map(({ value }) => value);
  const keys = [...named, ...withheld].filter((key) => key.length >= MIN_KEY_LENGTH);
  // In VS Code's terminal, the variables with its name are meant for commands.
  const editorsOwn = process.env.VSCODE_ESM_ENTRYPOINT ? /^(ELECTRON|VSCODE)_/ : /^ELECTRON_RUN_AS_NODE$/;
  const environment: Record<string, string> = {};
  for (const { name, value } of variables)
    if (!KEY_NAME.test(name) && !editorsOwn.test(name) && !keys.some((key) => value.includes(key)))
      environment[name] = value;
  return environment;
}

/** The full path of a program, which is on the PATH unless `name` is absolute. The current folder is never searched. */
export function findProgram(name: string, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const windows = process.platform === "win32";
  const variable = (wanted: string) =>
    windows ? Object.entries(env).findLast(([key]) => key.toUpperCase() === wanted)?.[1] : env[wanted];
  const endings = windows ? (variable("PATHEXT") ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";") : [""];
  const names = endings.includes(extname(name).toLowerCase()) ? [name] : endings.map((ending) => name + ending);
  // A script with a #! line needs no ending.
  if (isAbsolute(name)) return [...names, name].find(isProgram);
  return (variable("PATH") ?? "")
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter(isAbsolute)
    .flatMap((folder) => names.map((file) => join(folder, file)))
    .find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
