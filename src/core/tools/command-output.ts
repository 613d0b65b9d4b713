import { FLOOD_MEGABYTES, type RunningCommand } from "../workspace/running-command";
import { foldLog } from "./fold-log";
import type { ToolOutput } from "./tool";

/** A command's new output, with its state in brackets on the last line. */
export function commandOutput(command: RunningCommand, state: string): Pick<ToolOutput, "text" | "lean"> {
  const log = command.read().trimEnd();
  const status = `[${command.flooded ? `stopped after ${FLOOD_MEGABYTES} MB of output` : state}]`;
  const folded = foldLog(log);
  return { text: log ? `${log}\n${status}` : status, lean: folded && `${folded}\n${status}` };
}
