import { judge } from "../permissions/judge";
import type { Access } from "../tools/tool";
import type { Scope } from "./scope";

/** Gives nothing if the call may run, having asked the user if need be; otherwise what to tell the model. */
export async function approve(
  scope: Scope,
  access: Access,
  signal: AbortSignal,
): Promise<{ text: string; userWords?: string } | undefined> {
  const { host, ask } = scope;
  const { permissionMode, allow } = scope.settings();
  const mode = (await scope.notes.needsApproval(access)) && permissionMode !== "plan" ? "ask" : permissionMode;
  const judgement = await judge(access, { mode, allow, trusted: host.trusted(), workspace: host.workspace });
  if (judgement.verdict === "allow") return undefined;
  if (judgement.verdict === "refuse") return { text: judgement.reason };
  if (!ask) return { text: "Refused: this needs the user's approval, and there is nobody to ask." };
  const answer = await ask(judgement.ask, signal);
  if (!answer.accepted) return { text: "The user refused this call.", userWords: answer.text };
  const rules = "rules" in judgement.ask ? judgement.ask.rules : undefined;
  if (answer.always && rules) await host.saveSetting("allow", [...new Set([...host.settings().allow, ...rules])]);
  return undefined;
}
