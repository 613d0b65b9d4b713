import { t } from "@vscode/l10n";
import type { Agent } from "../agent/agent";
import { PlainError } from "../base/errors";
import type { Notify } from "../project/project-host";
import type { SetupItem } from "../project/setup-report";
import { builtInCommands } from "./slash-commands";
import type { PromptAttachment } from "./view";

/** The chat's set-up, as a front end shows it. */
export class Setup {
  constructor(
    private readonly agent: Agent,
    private readonly closing: AbortSignal,
  ) {}

  /** With `wait`, servers that are starting get a few seconds. */
  report({ wait = false } = {}): Promise<SetupItem[]> {
    const { host, project } = this.agent.services;
    return project.report([...builtInCommands(host.terminal).keys()], wait ? this.closing : undefined);
  }

  /** What `/setup` does before it shows the report. */
  async command(argument: string): Promise<void> {
    if (/^approve$/i.test(argument.trim())) await this.agent.services.project.offerAgain(this.closing);
    else if (argument.trim()) throw new PlainError(t("Use /setup, or /setup approve."));
  }

  /** The resources of running MCP servers, to be mentioned like paths. */
  findResources(query: string): string[] {
    return this.agent.services.project.offers.resources(query);
  }

  /** Gives the text of a resource that was mentioned like a path, and any other attachment as it is. */
  async resolve(attachment: PromptAttachment): Promise<PromptAttachment> {
    const { offers } = this.agent.services.project;
    return (attachment.kind === "path" && (await offers.resource(attachment.path, this.closing))) || attachment;
  }
}

/** Looking at the set-up does not begin a chat, so its notices wait for one. */
export function notifySetup({ state, services }: Agent, ...[text, more = {}]: Parameters<Notify>): boolean {
  if (state.journal.lastId === 0) return false;
  const { level = "warning", log, inView } = more;
  // A terminal has no link to draw.
  const shown = log && services.host.terminal ? `${text} ${t("Log: {0}", log)}` : text;
  state.append({ type: "notice", level, text: shown, log, actions: inView ? ["setup"] : undefined });
  return true;
}
