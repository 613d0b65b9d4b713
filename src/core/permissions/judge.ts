import { t } from "@vscode/l10n";
import type { PermissionMode } from "../base/settings";
import type { Ask } from "../tools/ask";
import type { Access } from "../tools/tool";
import { ignoredReason } from "../tools/tool-path";
import type { Workspace } from "../workspace/workspace";
import { isGuarded, isPrivate } from "./guarded-files";
import { findGuard, type Guard } from "./guards";

export interface Policy {
  mode: PermissionMode;
  allow: string[];
  trusted: boolean;
  workspace: Workspace;
  /** Where chats and personal settings are stored. */
  home: string;
  guards?: Guard[];
  /** What a `PreToolUse` hook said. Its `allow` spares only the question that the mode itself would ask. */
  hook?: { decision: "allow" | "ask"; reason?: string };
  /** The call, for guards and hooks that are about a tool and not about what it touches. */
  call?: { name: string; input: unknown };
}

/** A refusal's `reason` is for the model; an ask's is for the user. */
type Judgement = { verdict: "allow" } | { verdict: "refuse"; reason: string } | { verdict: "ask"; ask: Ask };

export async function judge(access: Access, policy: Policy): Promise<Judgement> {
  const { hook } = policy;
  const guard = await guardOn(access, policy);
  const refusal =
    guard?.effect === "deny"
      ? `The rule ${guard.rule} in ${guard.file} forbids this. Do not try another way; tell the user if it stops you.`
      : whyRefused(access, policy);
  if (refusal) return { verdict: "refuse", reason: refusal };

  const reason =
    whyAlwaysAsked(access, policy) ??
    (guard && t("The rule {0} in {1} asks first.", guard.rule, guard.file)) ??
    (hook?.decision === "ask" ? hook.reason || t("A hook asks first.") : undefined);
  if (reason) return { verdict: "ask", ask: { ...questionOf(access, policy), reason } as Ask };

  const rules = hook?.decision === "allow" ? [] : await rulesNeeded(access, policy);
  if (rules?.length === 0) return { verdict: "allow" };
  return { verdict: "ask", ask: { ...questionOf(access, policy), ...(rules && { rules }) } as Ask };
}

function whyRefused(access: Access, { workspace, home, trusted, mode }: Policy): string | undefined {
  if ("path" in access && (workspace.ignored(access.path) || isPrivate(access.path, home)))
    return ignoredReason(workspace.label(access.path));
  if (access.kind === "none" || access.kind === "read" || access.kind === "fetch") return undefined;
  if (!trusted) return "This workspace is not trusted, so you can only read. The user can trust it.";
  if (mode === "plan" && access.kind !== "notes")
    return "Plan mode is read-only. Finish reading, then present your plan.";
  return undefined;
}

/** The reasons to ask that no mode, allow rule or hook sets aside. */
function whyAlwaysAsked(access: Access, { workspace, home, mode }: Policy): string | undefined {
  if (access.kind === "command") {
    if (access.outsideSandbox) return t("The agent asks to run this outside the sandbox.");
    const stale = (workspace.editor?.staleFiles() ?? []).map((path) => workspace.label(path));
    if (stale.length > 0) return t("Save {0} first: the command will not see unsaved edits.", stale.join(", "));
  }
  if (!("path" in access)) return undefined;
  if (!workspace.contains(access.path)) return t("This path is outside the workspace.");
  if (access.kind !== "read" && isGuarded(access.path, workspace, home))
    return t("This file can grant permissions or launch programs.");
  if (access.kind === "notes" && access.removes && mode === "plan")
    return t("In plan mode, the agent may add notes, but asks before it changes or deletes one.");
  return undefined;
}

/** The allow rules that the call lacks: none if it may run, undefined if it must ask and no rule would help. */
async function rulesNeeded(access: Access, { mode, allow, workspace }: Policy): Promise<string[] | undefined> {
  const unlessAllowed = (rule: string, ...wider: string[]) =>
    allow.some((entry) => [rule, ...wider].includes(entry.trim())) ? [] : [rule];
  switch (access.kind) {
    case "edit":
      return mode === "ask" ? undefined : [];
    case "fetch":
      return unlessAllowed(hostRule(access));
    case "network": {
      const domains = access.host.split(".").map((_, index, parts) => `network:*.${parts.slice(index + 1).join(".")}`);
      return unlessAllowed(hostRule(access), ...domains);
    }
    case "external":
      return mode === "auto" ? [] : unlessAllowed(`mcp:${access.server}/${access.tool}`, `mcp:${access.server}/*`);
    case "command":
      return mode === "auto"
        ? []
        : (await import("./allow-rules")).missingRules(access.command, allow, workspace.shell);
    default:
      return [];
  }
}

export const hostRule = ({ kind, host }: { kind: string; host: string }): string => `${kind}:${host}`;

function questionOf(access: Access, { call }: Policy): Ask {
  if (access.kind === "notes") return { kind: "edit", path: access.path, before: access.before, after: access.after };
  if (access.kind === "fetch" || access.kind === "network") return { ...access, kind: "connect" };
  if (access.kind !== "none") return access;
  return { kind: "external", server: "Carryover", tool: call?.name ?? "", input: JSON.stringify(call?.input ?? {}) };
}

async function guardOn(access: Access, { guards = [], workspace, call }: Policy): Promise<Guard | undefined> {
  if (guards.length === 0) return undefined;
  const tool = call ? ["", ...Object.values(call.input ?? {})].map((value) => `${call.name}(${value})`) : [];
  switch (access.kind) {
    case "none":
      return findGuard(guards, { tool });
    case "read":
      return findGuard(guards, { tool, read: [access.path] });
    case "edit":
    case "notes":
      // An edit shows what the file holds, by whether its old text is found.
      return findGuard(guards, { tool, edit: [access.path], read: access.before === undefined ? [] : [access.path] });
    case "fetch":
    case "network":
      return findGuard(guards, { tool, fetch: [access.host] });
    case "external":
      return findGuard(guards, { tool, mcp: [`${access.server.replace(/[^\w-]/g, "_")}__${access.tool}`] });
    case "command": {
      const { commands, reads, writes } = (await import("./command-reach")).reachOf(access.command, workspace.shell);
      return findGuard(guards, {
        tool,
        command: commands,
        read: pathsIn(reads, workspace),
        edit: pathsIn(writes, workspace),
      });
    }
  }
}

function pathsIn(words: string[], workspace: Workspace): string[] {
  return [...new Set(words)].flatMap((word) => {
    try {
      return word.startsWith("-") || word === "/dev/null" ? [] : workspace.resolve(word);
    } catch {
      // Most words are no path, and some cannot be one.
      return [];
    }
  });
}
