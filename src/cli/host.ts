import { realpathSync } from "node:fs";
import type { Host, Settings } from "../core";
import { environmentConnection, ModelRouter, personalFolders, secretsOf, Workspace } from "../core";
import type { Options } from "./options";
import type { SettingsFile } from "./settings-file";

export const currentFolder = (): string => realpathSync.native(process.cwd());

export function commandLineHost(options: Options, file: SettingsFile, ask: Host["ask"]): Host {
  const allowed = options.allow ?? [];
  const merged = (): Settings => ({
    ...file.settings,
    ...options.overrides,
    allow: [...file.settings.allow, ...allowed],
  });
  let settings = merged();
  const models = new ModelRouter({
    connection: (provider) => environmentConnection(provider, process.env),
    prices: () => settings.prices,
  });
  const anthropicKeys = secretsOf(environmentConnection("anthropic", process.env));
  return {
    home: file.home,
    personal: personalFolders(),
    terminal: true,
    workspace: new Workspace({
      roots: [currentFolder()],
      ripgrep: async () => (await import("@vscode/ripgrep")).rgPath,
      ignore: () => settings.ignore,
      shellSetting: () => settings.shell,
    }),
    models,
    keys: () => [...anthropicKeys, ...models.keys()],
    settings: () => settings,
    async saveSetting(key, value) {
      await file.save(key, value);
      settings = merged();
    },
    autocompact: options.autocompact,
    // Starting the program in a folder is the user's trust in it. Its hooks and servers still need approval.
    trusted: () => true,
    ask,
  };
}
