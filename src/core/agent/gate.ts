import { maskSecrets } from "../base/secrets";
import type { PermissionMode } from "../base/settings";
import type { AgentNotes } from "../notes/agent-notes";
import type { Policy } from "../permissions/judge";
import type { KnownSecrets } from "../permissions/known-secrets";
import type { Approval, Permissions } from "../permissions/permissions";
import type { AskUser } from "../tools/ask";
import type { Access, ToolOutput } from "../tools/tool";
import type { Checkpoints } from "./checkpoints/checkpoints";

interface GateParts {
  permissions: Permissions;
  checkpoints: Checkpoints;
  secrets: KnownSecrets;
  notes: AgentNotes;
  ask?: AskUser;
  mode(): PermissionMode;
}

/** What every tool call passes through: approval before it, a record of what it changes, and masking of what it gives. */
export class Gate {
  constructor(private readonly parts: GateParts) {}

  async approve(
    access: Access,
    call: { id: string; name: string; input: unknown },
    signal: AbortSignal,
    hook?: Policy["hook"],
  ): Promise<Approval> {
    const { permissions, notes, secrets, ask } = this.parts;
    await secrets.refresh(access);
    const chosen = this.parts.mode();
    const mode = (await notes.needsApproval(access)) && chosen !== "plan" ? "ask" : chosen;
    const askAboutCall: AskUser | undefined = ask && ((question) => ask({ ...question, callId: call.id }, signal));
    return permissions.approve(access, { mode, call, hook, signal, ask: askAboutCall });
  }

  /** Runs an approved call so that a rewind can take it back. */
  async run(access: Access, signal: AbortSignal, run: () => Promise<ToolOutput>): Promise<ToolOutput> {
    const { checkpoints, secrets } = this.parts;
    if (access.kind === "command" || access.kind === "external" || "job" in access) {
      const output = await checkpoints.duringCommand(run, signal);
      await secrets.refresh();
      // Not for files that are read, whose examples and test data the model has to see in order to edit them.
      const text = await maskSecrets(output.text);
      return {
        ...output,
        text,
        lean: text === output.text ? output.lean : output.lean && (await maskSecrets(output.lean)),
      };
    }
    return access.kind === "edit" || access.kind === "notes"
      ? checkpoints.duringEdit(access.path, access.after, run)
      : run();
  }

  readonly redact = (text: string): string => this.parts.secrets.redact(text);

  /** For a text that no call has brought, such as a file that is read again after the chat was reopened. */
  readonly redactAfresh = async (text: string): Promise<string> => {
    await this.parts.secrets.refresh();
    return this.redact(text);
  };

  /** The output without the project's secrets. */
  masked<Output extends ToolOutput>(output: Output): Output {
    return { ...output, text: this.redact(output.text), lean: output.lean && this.redact(output.lean) };
  }
}
