// A result names its subagent, but a host that dies leaves no result. So each subagent's folder names its call.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { agentFolder, agentNames } from "../journal/folders";

const callFile = (chat: string, agent: string): string => join(agentFolder(chat, agent), "call");

export function recordCall(chat: string, agent: string, callId: string): void {
  writeFileSync(callFile(chat, agent), callId, { mode: 0o600 });
}

export const agentOfCall = (chat: string, callId: string): string | undefined =>
  agentNames(chat).find((agent) => {
    const file = callFile(chat, agent);
    return existsSync(file) && readFileSync(file, "utf8") === callId;
  });
