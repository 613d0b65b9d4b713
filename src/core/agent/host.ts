import type { Clock } from "../base/clock";
import type { Settings } from "../base/settings";
import type { ModelPort } from "../models/port";
import type { ProjectHost } from "../project/project-host";

/** All that a chat needs from its front end. */
export interface Host extends ProjectHost {
  models: ModelPort;
  /** Defaults to the real one. */
  clock?: Clock;
  /** Read afresh at every step. */
  settings(): Settings;
  saveSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void>;
  /** Unparsed sizes that win over the `autocompact` setting. */
  autocompact?: { environment?: string; flag?: string };
  /** How another process names this one to its user, when it finds a chat in use. */
  name?: string;
  /** The command line has slash commands of its own. */
  terminal?: boolean;
  /** Diagnostics without message text or secrets. */
  log?(line: string): void;
}
