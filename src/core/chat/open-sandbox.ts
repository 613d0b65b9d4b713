import { t } from "@vscode/l10n";
import { someOf } from "../base/text";
import type { Permissions } from "../permissions/permissions";
import type { AskUser } from "../tools/ask";
import { Sandbox } from "../workspace/sandbox/sandbox";
import type { Workspace } from "../workspace/workspace";

interface SandboxParts {
  host: { workspace: Workspace; settings(): { sandbox: boolean } };
  permissions: Permissions;
  ask?: AskUser;
  checked?(): void;
  warn?(text: string): void;
}

/** A chat's sandbox, which holds commands to the same rules as the agent's other tools. */
export const openSandbox = ({ host, permissions, ask, checked, warn }: SandboxParts): Sandbox =>
  new Sandbox({
    roots: host.workspace.roots,
    enabled: () => host.settings().sandbox,
    rules: () => permissions.sandboxRules(),
    checked,
    appeared: (paths) =>
      warn?.(
        t(
          "Guarded files appeared while a command ran in the sandbox: {0}. Such files can launch programs, so read any that you did not expect.",
          someOf(paths.map((path) => host.workspace.label(path))),
        ),
      ),
    async approve(name, command, signal) {
      const { refusal } = await permissions.approve(
        { kind: "network", host: name, command },
        { mode: "ask", ask, signal },
      );
      return refusal && [refusal.text, refusal.userWords].filter(Boolean).join(" They said: ");
    },
  });
