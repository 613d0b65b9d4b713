import { t } from "@vscode/l10n";
import * as z from "zod/mini";
import type { ClaudeSettings } from "./claude-settings";
import { parseServers, type ServerConfig } from "./mcp-config";
import { oncePerFile, type ProjectFile, type ProjectFiles, slashed } from "./project-files";
import { replacedBy } from "./setup-report";

const PROJECT_FILES = [".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json"];
/** Claude Code's state file also holds its history and caches. */
const MAX_STATE_MEGABYTES = 100;

const Servers = z.object({ mcpServers: z.optional(z.unknown()) });
const State = z.extend(Servers, { projects: z.catch(z.record(z.string(), z.unknown()), {}) });
const FolderState = z.extend(Servers, {
  disabledMcpServers: z.catch(z.array(z.string()), []),
  disabledMcpjsonServers: z.catch(z.array(z.string()), []),
});

export interface DeclaredServer {
  config: ServerConfig;
  file: ProjectFile;
  root: string;
  /** The user's own, so it needs no approval. */
  personal: boolean;
  /** Why the files leave it off. */
  off?: string;
}

/** Where MCP servers are declared. */
export class McpSources {
  private readonly parse = oncePerFile((file) => parseServers(file.text, this.files.complain(file)));

  constructor(
    private readonly files: ProjectFiles,
    private readonly settings: ClaudeSettings,
  ) {}

  /** Strongest first, as in Claude Code: the user's for this folder, the project's, the user's for all folders. */
  async all(): Promise<DeclaredServer[]> {
    const { files } = this;
    const { root } = files.workspace;
    const stateFile = files.personal && files.readUnchecked(files.personal.claudeState, MAX_STATE_MEGABYTES);
    const state = stateFile && (await this.parseState(stateFile));
    const declared: DeclaredServer[] = [];
    const add = (configs: ServerConfig[], file: ProjectFile, root: string, personal: boolean) =>
      declared.push(...configs.map((config) => ({ config, file, root, personal })));

    if (state) add(state.forFolder, stateFile, root, true);
    for (const folder of files.topFolders("nearest first"))
      for (const file of files.find(folder, PROJECT_FILES).flatMap((path) => files.read(path) ?? []))
        add(await this.parse(file), file, folder, false);
    if (state) add(state.forAll, stateFile, root, true);
    for (const path of files.personal ? files.find(files.personal.home, [".cursor/mcp.json"]) : []) {
      const file = files.read(path, { personal: true });
      if (file) add(await this.parse(file), file, root, true);
    }
    if (declared.length === 0) return [];

    const rejected = await this.settings.list(["disabledMcpjsonServers"]);
    const offIn = ({ config, file, personal }: DeclaredServer) => {
      if (config.disabled) return file;
      if (state?.disabled.includes(config.name) || (!personal && state?.rejected.includes(config.name)))
        return stateFile;
      return personal ? undefined : rejected.find(({ value }) => value === config.name)?.source.file;
    };
    return declared.map((server) => {
      const first = declared.find(({ config }) => config.name === server.config.name) ?? server;
      if (first !== server) return { ...server, off: replacedBy(first.file).detail };
      const file = offIn(server);
      return file ? { ...server, off: t("Switched off in {0}.", file.label) } : server;
    });
  }

  /** Only the servers are taken from the file, which is too large to parse with positions. */
  private readonly parseState = oncePerFile(async (file) => {
    const complain = (_: number, problem: string) => this.files.complain(file)(1, problem);
    let state: z.infer<typeof State>;
    try {
      state = State.parse(JSON.parse(file.text.trim() || "{}"));
    } catch {
      // The parser's message would quote the file, which holds secrets.
      complain(
        1,
        t(
          "This is not a valid JSON object. Like Claude Code, Carryover takes no comments or trailing commas in this file.",
        ),
      );
      return undefined;
    }
    const keys = this.files.topFolders("nearest first").flatMap((folder) => [folder, slashed(folder)]);
    const folders = [...new Set(keys)].flatMap((key) => FolderState.safeParse(state.projects[key]).data ?? []);
    const serversOf = async ({ mcpServers = {} }: z.infer<typeof Servers>) =>
      parseServers(JSON.stringify({ mcpServers }), complain);
    return {
      forAll: await serversOf(state),
      forFolder: (await Promise.all(folders.map(serversOf))).flat(),
      disabled: folders.flatMap((folder) => folder.disabledMcpServers),
      rejected: folders.flatMap((folder) => folder.disabledMcpjsonServers),
    };
  });
}
