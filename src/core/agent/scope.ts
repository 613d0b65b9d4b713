import type { Clock } from "../base/clock";
import type { Settings } from "../base/settings";
import type { ChatState } from "../context/chat-state";
import type { Meter } from "../context/meter";
import type { AgentNotes } from "../notes/agent-notes";
import type { Project } from "../project/project";
import type { Jobs } from "../workspace/jobs";
import type { Host } from "./host";
import type { Live } from "./live";

/** What a chat shares with its subagents. */
export interface Services {
  host: Host;
  clock: Clock;
  project: Project;
  jobs: Jobs;
  /** Missing when there is nobody to ask. */
  ask?: Host["ask"];
}

/** What the parts of one agent share. */
export interface Scope extends Services {
  state: ChatState;
  /** Where file changes are recorded: a subagent's belong to its chat. */
  chatState: ChatState;
  meter: Meter;
  notes: AgentNotes;
  live: Live;
  /** The user's settings, with this chat's own choices on top. */
  settings(): Settings;
}
