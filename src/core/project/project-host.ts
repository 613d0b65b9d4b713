import type { AskUser } from "../tools/ask";
import type { Workspace } from "../workspace/workspace";
import type { PersonalFolders } from "./personal-folders";

/** What reading a project's set-up needs from the front end. */
export interface ProjectHost {
  /** Where chats and personal settings are stored. */
  home: string;
  workspace: Workspace;
  /** Without it, no personal rules, commands or servers are read. */
  personal?: PersonalFolders;
  /** Whether the repository's hooks and MCP servers may be offered, and its files edited and commands run. */
  trusted(): boolean;
  /** Missing when there is nobody to ask: what needs approval is then refused. */
  ask?: AskUser;
  /** Opens a page in the user's browser. Without it, the address is only shown. */
  openUrl?(url: string): void;
  /** The API keys in use, so that they can be kept out of what is stored. */
  keys?(): string[];
}

/**
 * Tells the user, or gives false if it is too early to. `log` is the path of a file with the details, and `inView` says
 * that the Set-up view has more.
 */
export type Notify = (text: string, more?: { level?: "info"; log?: string; inView?: boolean }) => unknown;
