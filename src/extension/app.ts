import type { Panes } from "./chat/panes";
import type { Sessions } from "./chat/sessions";
import type { Services } from "./services";

/** The loaded extension: its services, the open chats, and the places that show them. */
export interface App extends Services {
  sessions: Sessions;
  panes: Panes;
}
