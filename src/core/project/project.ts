import type { Tool } from "../tools/tool";
import { ClaudeSettings } from "./claude-settings";
import { Consent } from "./consent";
import { Environment } from "./environment";
import { type ChatIdentity, Hooks } from "./hooks";
import { McpServers } from "./mcp-servers";
import { mcpTool } from "./mcp-tool";
import { ProjectFiles } from "./project-files";
import type { ProjectHost } from "./project-host";
import { type RuleSet, Rules } from "./rules";
import { skillTool } from "./skill-tool";
import { Skills } from "./skills";

type Trigger = "manual" | "auto";

/** What a repository brings to one chat: rules, skills, hooks and MCP servers. A fault in a file is only a warning. */
export class Project {
  /** The same two whatever the project holds. */
  readonly tools: Tool[];
  readonly settings: ClaudeSettings;
  readonly hooks: Hooks;
  private readonly variables: Environment;
  private readonly ruleFiles: Rules;
  private readonly skillFiles: Skills;
  private readonly servers: McpServers;

  /** `warn` is called once for each text. */
  constructor(host: ProjectHost, chat: ChatIdentity, warn: (text: string) => void) {
    const warned = new Set<string>();
    const warnOnce = (text: string) => {
      if (!warned.has(text)) warn(text);
      warned.add(text);
    };
    const files = new ProjectFiles(host, warnOnce, ({ text }) => warnOnce(text));
    const consent = new Consent(host, files.warn);
    this.settings = new ClaudeSettings(files);
    this.variables = new Environment(this.settings, consent);
    this.ruleFiles = new Rules(files);
    this.skillFiles = new Skills(files, chat.id);
    this.hooks = new Hooks(host, chat, {
      files,
      consent,
      settings: this.settings,
      environment: (signal) => this.environment(signal),
    });
    this.servers = new McpServers(host, files, consent);
    this.tools = [skillTool(this.skillFiles), mcpTool(this.servers)];
  }

  /** The variables that the settings files add for commands. A repository's need approval. */
  environment(signal: AbortSignal): Promise<Record<string, string>> {
    return this.variables.approved(signal);
  }

  /** Root and unscoped rules, fresh from disk. */
  rules(): Promise<RuleSet> {
    return this.ruleFiles.always();
  }

  /** The nested and path-scoped rules for a file that was read. `loaded` names those already in the window. */
  scopedRules(path: string, loaded: ReadonlySet<string>): Promise<RuleSet | undefined> {
    return this.ruleFiles.scopedTo(path, loaded);
  }

  /** Those that the user can call by slash command. */
  async skills(): Promise<{ name: string; description: string; hint?: string }[]> {
    const skills = (await this.skillFiles.all()).filter((skill) => skill.forUser);
    return skills.map(({ name, description, hint }) => ({ name, description, hint }));
  }

  skillCatalogue(): Promise<string> {
    return this.skillFiles.catalogue();
  }

  async skillBody(name: string, args?: string): Promise<string | undefined> {
    const skill = await this.skillFiles.named(name);
    return skill && this.skillFiles.render(skill, args);
  }

  /** Starts the approved servers, and waits a few seconds at most for them. */
  mcpCatalogue(signal: AbortSignal): Promise<string> {
    return this.servers.catalogue(signal);
  }

  mcpCommand(argument: string, signal: AbortSignal): Promise<{ text: string; changed: boolean }> {
    return this.servers.command(argument, signal);
  }

  /** The message of the hooks that block the compaction, if any do. */
  async preCompact(trigger: Trigger, focus: string | undefined, signal: AbortSignal): Promise<string | undefined> {
    return this.hooks.preCompact(trigger, focus, signal);
  }

  async postCompact(trigger: Trigger, summary: string, signal: AbortSignal): Promise<void> {
    await this.hooks.postCompact(trigger, summary, signal);
  }

  /** What the hooks have for the new window. */
  async sessionStart(source: "startup" | "resume" | "clear" | "compact", signal: AbortSignal): Promise<string> {
    return this.hooks.sessionStart(source, signal);
  }

  close(): Promise<void> {
    this.hooks.close();
    return this.servers.close();
  }
}
