import type { ModelPort } from "../models/port";
import type { Settings } from "../settings";
import type { Workspace } from "../workspace/workspace";
import type { Answer, Ask } from "./view";

export interface Clock {
  now(): number;
  /** Rejects when `signal` aborts. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

/** All that a chat needs from its front end. */
export interface Host {
  /** Where chats are stored. */
  home: string;
  workspace: Workspace;
  models: ModelPort;
  /** Defaults to the real one. */
  clock?: Clock;
  /** Read afresh at every step. */
  settings(): Settings;
  saveSetting<Key extends keyof Settings>(key: Key, value: Settings[Key]): Promise<void>;
  /** Unparsed sizes that win over the `autocompact` setting. */
  autocompact?: { environment?: string; flag?: string };
  /** Whether the repository's hooks and MCP servers may be offered, and its files edited and commands run. */
  trusted(): boolean;
  /** Missing when there is nobody to ask: what needs approval is then refused. Rejects when `signal` aborts. */
  ask?(ask: Ask, signal: AbortSignal): Promise<Answer>;
  /** The API keys in use, so that they can be kept out of what is stored. */
  keys?(): string[];
  /** Diagnostics without message text or secrets. */
  log?(line: string): void;
}
