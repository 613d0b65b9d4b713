import { FLOOD_MEGABYTES, type RunningCommand } from "../workspace/running-command";
import { condenseLog } from "./condense-log";
import type { ToolOutput } from "./tool";

/** A command's new output, with its state in brackets on the last line. */
export async function commandOutput(
  command: RunningCommand,
  state: string,
): Promise<Pick<ToolOutput, "text" | "lean">> {
  const { log: output, notes } = await command.read();
  const log = output.trimEnd();
  const end = command.flooded ? `stopped after ${FLOOD_MEGABYTES} MB of output` : state;
  const status = notes.length > 0 ? `[${notes.join(" ")}]\n[${end}]` : `[${end}]`;
  const condensed = condenseLog(log);
  return { text: log ? `${log}\n${status}` : status, lean: condensed && `${condensed}\n${status}` };
}
