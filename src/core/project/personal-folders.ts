import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where other agents keep the user's own set-up. */
export interface PersonalFolders {
  home: string;
  /** Claude Code's folder, usually `~/.claude`. */
  claude: string;
  /** Claude Code's state file, which holds the personal MCP servers. */
  claudeState: string;
}

export function personalFolders(home = homedir(), moved = process.env.CLAUDE_CONFIG_DIR): PersonalFolders {
  return {
    home,
    claude: moved ? resolve(moved) : join(home, ".claude"),
    claudeState: resolve(moved || home, ".claude.json"),
  };
}
