import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";

/** Where downloaded editors are kept between runs. */
export const CACHE = join(homedir(), ".cache", "carryover");

/** No welcome page, no other assistant, and nothing that goes to the network. */
const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "git.openRepositoryInParentFolders": "never",
};

export type Settings = Record<string, unknown>;

/** A throwaway editor profile, with a place for its chats. */
export interface Profile {
  folder: string;
  settingsFile: string;
  /** The value for CARRYOVER_HOME. */
  home: string;
  /** The arguments that make VS Code or code-server use this profile. */
  args: string[];
  remove(): Promise<void>;
}

export async function createProfile(settings: Settings): Promise<Profile> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "carryover-")));
  const settingsFile = join(folder, "data", "User", "settings.json");
  await mkdir(join(folder, "data", "User"), { recursive: true });
  await writeFile(settingsFile, JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2));
  return {
    folder,
    settingsFile,
    home: join(folder, "carryover"),
    args: ["--user-data-dir", join(folder, "data"), "--extensions-dir", join(folder, "extensions")],
    remove: () => rm(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}

/** What any editor is started with. `env` is its whole environment, and `extensions` are .vsix files. */
export interface Launch {
  profile: Profile;
  workspace: string;
  extensions: string[];
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}
