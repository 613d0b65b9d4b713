import type { Settings } from "../base/settings";
import type { AgentNotes } from "../notes/agent-notes";
import { judge } from "../permissions/judge";
import type { AskUser } from "../tools/ask";
import type { Access } from "../tools/tool";
import type { Host } from "./host";

/** Gives nothing if the call may run, having asked the user if need be; otherwise what to tell the model. */
export type Approve = (
  access: Access,
  callId: string,
  signal: AbortSignal,
) => Promise<{ text: string; userWords?: string } | undefined>;

export const approver =
  ({ host, ask, notes, settings }: { host: Host; ask?: AskUser; notes: AgentNotes; settings(): Settings }): Approve =>
  async (access, callId, signal) => {
    const { permissionMode, allow } = settings();
    const mode = (await notes.needsApproval(access)) && permissionMode !== "plan" ? "ask" : permissionMode;
    const judgement = await judge(access, { mode, allow, trusted: host.trusted(), workspace: host.workspace });
    if (judgement.verdict === "allow") return undefined;
    if (judgement.verdict === "refuse") return { text: judgement.reason };
    if (!ask) return { text: "Refused: this needs the user's approval, and there is nobody to ask." };
    const answer = await ask({ ...judgement.ask, callId }, signal);
    if (!answer.accepted) return { text: "The user refused this call.", userWords: answer.text };
    const rules = "rules" in judgement.ask ? judgement.ask.rules : undefined;
    if (answer.always && rules) await host.saveSetting("allow", [...new Set([...host.settings().allow, ...rules])]);
    return undefined;
  };
