import { t } from "@vscode/l10n";
import type { PermissionMode } from "../base/settings";
import type { Ask } from "../tools/ask";
import type { Access } from "../tools/tool";
import { ignoredReason } from "../tools/tool-path";
import type { Workspace } from "../workspace/workspace";
import { isGuarded } from "./guarded-files";

interface Policy {
  mode: PermissionMode;
  allow: string[];
  trusted: boolean;
  workspace: Workspace;
}

/** A refusal's `reason` is for the model; an ask's is for the user. */
type Judgement = { verdict: "allow" } | { verdict: "refuse"; reason: string } | { verdict: "ask"; ask: Ask };

const ALLOW: Judgement = { verdict: "allow" };
const refuse = (reason: string): Judgement => ({ verdict: "refuse", reason });
const ask = (question: Ask): Judgement => ({ verdict: "ask", ask: question });

export async function judge(access: Access, policy: Policy): Promise<Judgement> {
  const { mode, workspace } = policy;
  if (access.kind === "none") return ALLOW;
  if ("path" in access && workspace.ignored(access.path)) return refuse(ignoredReason(workspace.label(access.path)));
  if (access.kind === "read") return workspace.contains(access.path) ? ALLOW : ask({ ...access, reason: outside() });

  if (!policy.trusted) return refuse("This workspace is not trusted, so you can only read. The user can trust it.");
  if (mode === "plan") return refuse("Plan mode is read-only. Finish reading, then present your plan.");
  switch (access.kind) {
    case "edit":
      if (!workspace.contains(access.path)) return ask({ ...access, reason: outside() });
      if (isGuarded(access.path, workspace))
        return ask({ ...access, reason: t("This file can grant permissions or launch programs.") });
      return mode === "ask" ? ask(access) : ALLOW;
    case "command":
      return judgeCommand(access, policy);
    case "external": {
      const rule = `mcp:${access.server}/${access.tool}`;
      const allowed = policy.allow.some((entry) => [rule, `mcp:${access.server}/*`].includes(entry.trim()));
      return mode === "auto" || allowed ? ALLOW : ask({ ...access, rules: [rule] });
    }
  }
}

const outside = (): string => t("This path is outside the workspace.");

async function judgeCommand(access: Extract<Access, { kind: "command" }>, policy: Policy): Promise<Judgement> {
  const { workspace } = policy;
  const stale = (workspace.editor?.staleFiles() ?? []).map((path) => workspace.label(path));
  if (stale.length > 0)
    return ask({ ...access, reason: t("Save {0} first: the command will not see unsaved edits.", stale.join(", ")) });
  if (policy.mode === "auto") return ALLOW;

  const { missingRules } = await import("./allow-rules");
  const rules = missingRules(access.command, policy.allow, workspace.shell);
  if (rules === undefined) return ask(access);
  return rules.length === 0 ? ALLOW : ask({ ...access, rules });
}
