import { FLOOD_MEGABYTES, type RunningCommand } from "../workspace/running-command";
import { condenseLog } from "./condense-log";
import type { ToolOutput } from "./tool";

/** A command's new output, with its state in brackets on the last line. */
export function commandOutput(command: RunningCommand, state: string): Pick<ToolOutput, "text" | "lean"> {
  const log = command.read().trimEnd();
  const status = `[${command.flooded ? `stopped after ${FLOOD_MEGABYTES} MB of output` : state}]`;
  const condensed = condenseLog(log);
  return { text: log ? `${log}\n${status}` : status, lean: condensed && `${condensed}\n${status}` };
}
