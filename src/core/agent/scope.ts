import type { Clock, Host } from "../chat/host";
import type { AgentNotes } from "../notes/agent-notes";
import type { Project } from "../project/project";
import type { Settings } from "../settings";
import type { Jobs } from "../workspace/jobs";
import type { ChatState } from "./chat-state";
import type { Gauge } from "./gauge";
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
  gauge: Gauge;
  notes: AgentNotes;
  live: Live;
  /** The user's settings, with this chat's own choices on top. */
  settings(): Settings;
}
