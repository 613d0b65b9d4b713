import * as vscode from "vscode";
import { checkSettings, DEFAULT_SETTINGS, type Settings, splitModelId } from "../core";
import { asPlainText } from "./plain-text";

const section = () => vscode.workspace.getConfiguration("carryover");

const MODEL_KEYS: string[] = ["model", "fallbackModels", "summaryModel"] satisfies (keyof Settings)[];

/**
 * The `carryover.*` settings. A repository cannot set the endpoint, mode, allow list or limits, because package.json
 * gives those application scope. What it could still do through the others is undone here.
 */
export class EditorSettings {
  #current: Settings | undefined;

  get(): Settings {
    this.#current ??= read();
    return this.#current;
  }

  forget(): void {
    this.#current = undefined;
  }

  /** Saves to the user's settings, unless the workspace's would hide the change. */
  async save<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void> {
    if (section().inspect(key)?.workspaceValue !== undefined)
      await section().update(key, leavesEndpoint(key, value) ? undefined : value, vscode.ConfigurationTarget.Workspace);
    if (section().inspect(key)?.workspaceValue === undefined)
      await section().update(key, value, vscode.ConfigurationTarget.Global);
    this.forget();
  }
}

/** A model with a prefix sends the code to another provider, which only the user may choose. */
const leavesEndpoint = (key: string, value: unknown): boolean =>
  MODEL_KEYS.includes(key) &&
  [value].flat().some((id) => typeof id === "string" && splitModelId(id).provider !== "anthropic");

function read(): Settings {
  const all = section();
  const values = Object.keys(DEFAULT_SETTINGS).map((key) => {
    const { workspaceValue, globalValue, defaultValue } = all.inspect(key) ?? {};
    const userOnly = key === "ignore" || leavesEndpoint(key, workspaceValue);
    return [key, userOnly ? (globalValue ?? defaultValue) : all.get(key)];
  });
  const { settings, problems } = checkSettings(Object.fromEntries(values));
  for (const problem of problems) void vscode.window.showWarningMessage(asPlainText(problem));
  const added = [all.inspect("ignore")?.workspaceValue].flat().filter((pattern) => typeof pattern === "string");
  const stricter = added.flatMap((pattern) => pattern.split(/\r?\n/)).filter((line) => !line.trim().startsWith("!"));
  return { ...settings, ignore: [...settings.ignore, ...stricter] };
}
