import { dirname } from "node:path";
import { messageOf } from "../base/errors";
import type { AskUser } from "../tools/ask";
import type { Access } from "../tools/tool";
import type { Workspace } from "../workspace/workspace";
import { findGuard, type Guard, parseGuard, whyUnsupported } from "./guards";
import { hostRule, judge, type Policy } from "./judge";
import { sandboxRules } from "./sandbox-rules";
import { SavedRules } from "./saved-rules";

interface PermissionsHost {
  home: string;
  workspace: Workspace;
  trusted(): boolean;
  settings(): { allow: string[] };
}

/** Claude Code's settings files. */
interface SettingsFiles {
  list(
    path: string[],
  ): Promise<{ value: string; source: { scope: string; root: string; file: { path: string; label: string } } }[]>;
}

export interface ApprovalRequest extends Pick<Policy, "mode" | "hook" | "call"> {
  /** Missing when there is nobody to ask. */
  ask?: AskUser;
  signal: AbortSignal;
}

/** `refusal` is what to tell the model. Without one, the call may run. */
export interface Approval {
  asked: boolean;
  refusal?: { text: string; userWords?: string };
}

/** Decides whether the calls of a chat and its subagents may run, and asks the user where that is needed. */
export class Permissions {
  readonly #saved: SavedRules;
  /** Rules for the hosts that the user has approved in this chat. */
  readonly #hosts: string[] = [];
  readonly #warned = new Set<string>();
  #parsed = { from: "", guards: [] as Guard[] };

  constructor(
    private readonly host: PermissionsHost,
    private readonly files: SettingsFiles,
    private readonly warn: (text: string) => void,
  ) {
    this.#saved = new SavedRules(host.home, host.workspace.root);
  }

  async approve(access: Access, { ask, signal, ...request }: ApprovalRequest): Promise<Approval> {
    const { workspace, home } = this.host;
    const guards = await this.guards();
    const policy = { ...request, workspace, home, guards, allow: this.allowRules(), trusted: this.host.trusted() };
    const judgement = await judge(access, policy);
    if (judgement.verdict === "allow") return { asked: false };
    if (judgement.verdict === "refuse") return { asked: false, refusal: { text: judgement.reason } };
    if (!ask)
      return {
        asked: false,
        refusal: { text: "Refused: this needs the user's approval, and there is nobody to ask." },
      };
    const answer = await ask(judgement.ask, signal);
    if (!answer.accepted)
      return { asked: true, refusal: { text: "The user refused this call.", userWords: answer.text } };
    const rules = "rules" in judgement.ask ? judgement.ask.rules : undefined;
    if (answer.always && rules) this.#orWarn(() => this.#saved.add(rules));
    if ("host" in access) this.#hosts.push(hostRule(access));
    return { asked: true };
  }

  /** What a command that runs unasked may not touch. Nobody can be asked there, so a rule that asks denies. */
  async sandboxRules() {
    return sandboxRules(await this.guards(), this.host.workspace, this.host.home);
  }

  /** The user's own, this project's and this chat's. */
  allowRules(): string[] {
    return [...this.host.settings().allow, ...(this.#orWarn(() => this.#saved.list()) ?? []), ...this.#hosts];
  }

  /** Fresh from disk. Reading them also hides what they protect from searches, listings and attachments. */
  async guards(): Promise<Guard[]> {
    const lists = (["deny", "ask"] as const).map(async (effect) =>
      (await this.files.list(["permissions", effect])).map(({ value: rule, source: { scope, root, file } }) => {
        return { effect, rule, root, file: file.label, base: scope === "personal" ? dirname(file.path) : root };
      }),
    );
    const sources = (await Promise.all(lists)).flat();
    const from = JSON.stringify(sources);
    if (from !== this.#parsed.from) {
      const guards = sources.flatMap((source) => {
        const guard = parseGuard(source);
        if (!guard) this.#warnOnce(`${source.file}: ${whyUnsupported(source.rule)}`);
        return guard ?? [];
      });
      this.#parsed = { from, guards };
    }
    const { guards } = this.#parsed;
    this.host.workspace.readGuard = (path) => findGuard(guards, { read: [path] })?.effect;
    return guards;
  }

  /** Saved rules that cannot be read or written only mean that the user is asked again. */
  #orWarn<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.#warnOnce(messageOf(error));
      return undefined;
    }
  }

  #warnOnce(text: string): void {
    if (!this.#warned.has(text)) this.warn(text);
    this.#warned.add(text);
  }
}
