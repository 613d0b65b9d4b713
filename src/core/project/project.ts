import { t } from "@vscode/l10n";
import type { Tool } from "../tools/tool";
import { ClaudeSettings, permissionItems } from "./claude-settings";
import { Consent, storedChoice } from "./consent";
import { Environment } from "./environment";
import { type ChatIdentity, Hooks } from "./hooks";
import { mcpCommand, serverItem } from "./mcp-command";
import { McpOffers } from "./mcp-offers";
import { McpServers } from "./mcp-servers";
import { McpSources } from "./mcp-sources";
import { mcpTool } from "./mcp-tool";
import { NamedAgents } from "./named-agents";
import { otherFiles } from "./other-files";
import { type Fault, ProjectFiles } from "./project-files";
import type { Notify, ProjectHost } from "./project-host";
import { type RuleSet, Rules } from "./rules";
import { listed, SetupNotices } from "./setup-notices";
import { faultItem, type SetupItem } from "./setup-report";
import { skillTool } from "./skill-tool";
import { Skills } from "./skills";

type Trigger = "manual" | "auto";

/** The readers of every kind of set-up file. */
function readersOf(host: ProjectHost, chat: ChatIdentity, consent: Consent, files: ProjectFiles) {
  const settings = new ClaudeSettings(files);
  const rules = new Rules(files, settings);
  const skills = new Skills(files, rules, chat.id);
  const environment = new Environment(settings, consent);
  return {
    files,
    settings,
    rules,
    skills,
    environment,
    agents: new NamedAgents(files, skills),
    hooks: new Hooks(host, chat, { files, consent, settings, environment: (signal) => environment.approved(signal) }),
    sources: new McpSources(files, settings),
  };
}

/** What the repository and the user's own folders bring to one chat. A fault in one file spoils no other. */
export class Project {
  readonly tools: Tool[];
  readonly settings: ClaudeSettings;
  readonly hooks: Hooks;
  readonly agents: NamedAgents;
  readonly offers: McpOffers;
  private readonly readers: ReturnType<typeof readersOf>;
  private readonly notices: SetupNotices;
  private readonly consent: Consent;
  private readonly servers: McpServers;

  constructor(
    private readonly host: ProjectHost,
    private readonly chat: ChatIdentity,
    notify: Notify,
  ) {
    const notices = new SetupNotices(notify);
    this.notices = notices;
    this.consent = new Consent(host, notices.warnOnce);
    this.readers = readersOf(host, chat, this.consent, new ProjectFiles(host, notices.warnOnce, notices.fault));
    ({ settings: this.settings, hooks: this.hooks, agents: this.agents } = this.readers);
    this.servers = new McpServers({ ...this.readers, host, consent: this.consent, notify: notices.tell });
    this.offers = new McpOffers(this.servers);
    this.tools = [skillTool(this.readers.skills), mcpTool(this.servers)];
  }

  /** Each of `tools` only where there is something for it to load or call. */
  async offeredTools(): Promise<Tool[]> {
    const wanted = [(await this.skillCatalogue()) !== "", (await this.servers.names()).length > 0];
    return this.tools.filter((_, at) => wanted[at]);
  }

  /** As a turn starts: asks about all that waits for approval, so that nothing asks hours into a task. */
  async offer(signal: AbortSignal): Promise<void> {
    await this.hooks.offer(signal);
    await this.environment(signal);
    await this.servers.settled(signal);
  }

  /** Also asks about what the user has refused in this chat. */
  async offerAgain(signal: AbortSignal): Promise<void> {
    this.consent.reconsider();
    await this.offer(signal);
  }

  /** One notice for the faults that were found since the last call. */
  tellProblems(): void {
    this.notices.flush();
  }

  /** Once for each folder, and again if the list changes. */
  async tellUnsupported(): Promise<void> {
    const { files, settings, environment } = this.readers;
    const items = [
      ...(await this.hooks.list()),
      ...(await permissionItems(settings)),
      ...otherFiles(files),
      ...(await environment.report()),
      ...(await settings.unsupported()),
    ];
    const names = [...new Set(items.flatMap(({ state, name }) => (state === "unsupported" ? name : [])))];
    if (names.length === 0) return;
    const seen = await storedChoice(this.host.home, "approved", ["not supported", files.workspace.root, ...names]);
    if (seen.made) return;
    this.notices.remark(t("Not supported in your set-up: {0}", listed(names, ", ")));
    // Where this cannot be stored, the notice only comes again.
    await seen.set(true).catch(() => {});
  }

  /** The variables that the settings files add for commands. A repository's need approval. */
  environment(signal: AbortSignal): Promise<Record<string, string>> {
    return this.readers.environment.approved(signal);
  }

  /** Root and unscoped rules, fresh from disk. */
  rules(): Promise<RuleSet> {
    return this.readers.rules.always();
  }

  /** The nested and path-scoped rules for a file that was read. `loaded` names those already in the window. */
  scopedRules(path: string, loaded: ReadonlySet<string>): Promise<RuleSet | undefined> {
    return this.readers.rules.scopedTo(path, loaded);
  }

  /** What the user can call by slash command: skills, commands, and the prompts of running servers. */
  async skills(): Promise<{ name: string; description: string; hint?: string }[]> {
    const skills = (await this.readers.skills.all()).filter((skill) => skill.forUser);
    return [...skills.map(({ name, description, hint }) => ({ name, description, hint })), ...this.offers.commands()];
  }

  skillCatalogue(): Promise<string> {
    return this.readers.skills.catalogue();
  }

  async skillBody(name: string, args?: string): Promise<string | undefined> {
    const skill = await this.readers.skills.named(name);
    return skill ? this.readers.skills.render(skill, args) : this.offers.promptAsGiven(name);
  }

  /** What the user's slash command stands for. */
  async command(name: string, args: string, signal: AbortSignal): Promise<{ name: string; body: string } | undefined> {
    const skill = await this.readers.skills.named(name);
    if (skill?.forUser) return { name: skill.name, body: this.readers.skills.render(skill, args) };
    return this.offers.prompt(name, args, signal);
  }

  /** Starts the approved servers, and waits a few seconds at most for them. */
  async mcpCatalogue(signal: AbortSignal): Promise<string> {
    await this.servers.settled(signal);
    return this.servers.catalogue();
  }

  /** Of the servers as they are now. */
  currentMcpCatalogue(): string {
    return this.servers.catalogue();
  }

  mcpCommand(argument: string, signal: AbortSignal): Promise<string> {
    return mcpCommand(this.servers, argument, signal);
  }

  /**
   * All that is loaded, waits or is left out. It asks nothing, and starts the approved servers to learn their size.
   * With a signal, it waits briefly for them.
   */
  async report(builtInCommands: string[], signal?: AbortSignal): Promise<SetupItem[]> {
    const servers = await (signal ? this.servers.settled(signal, false) : this.servers.look());
    // Readers report a fault once, as they parse. New ones find exactly those that the files have now.
    const faults = new Map<string, Fault>();
    const files = new ProjectFiles(
      this.host,
      () => {},
      (fault) => faults.set(fault.text, fault),
    );
    const fresh = readersOf(this.host, this.chat, this.consent, files);
    await fresh.sources.all();
    const items = [
      ...(await fresh.rules.report()),
      ...(await fresh.skills.report(builtInCommands)),
      ...(await fresh.agents.report()),
      ...servers.map(serverItem),
      ...(await fresh.hooks.list()),
      ...(await fresh.environment.report()),
      ...(await permissionItems(fresh.settings)),
      ...(await fresh.settings.unsupported()),
      ...otherFiles(files),
    ];
    return [...items, ...[...faults.values()].map(faultItem)];
  }

  /** The message of the hooks that block the compaction, if any do. */
  preCompact(trigger: Trigger, focus: string | undefined, signal: AbortSignal): Promise<string | undefined> {
    return this.hooks.preCompact(trigger, focus, signal);
  }

  postCompact(trigger: Trigger, summary: string, signal: AbortSignal): Promise<void> {
    return this.hooks.postCompact(trigger, summary, signal);
  }

  /** What the hooks have for the new window. */
  sessionStart(source: "startup" | "resume" | "clear" | "compact", signal: AbortSignal): Promise<string> {
    return this.hooks.sessionStart(source, signal);
  }

  close(): Promise<void> {
    this.hooks.close();
    return this.servers.close();
  }
}
