import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type JsonProcess, jsonProcess, type Line, type ProcessOptions } from "./json-process";

/** The newest Sonnet that all the peers know. */
const MODEL = "claude-sonnet-5";
const KEY = "dummy-key-for-loopback";
const PLATFORM = `${process.platform}-${process.arch}`;

const PEER_PACKAGES = {
  "claude-code": "@anthropic-ai/claude-code",
  pi: "@earendil-works/pi-coding-agent",
  opencode: "opencode-ai",
};
type Peer = keyof typeof PEER_PACKAGES;
export type AgentName = "carryover" | Peer;

interface Start {
  /** Carryover's built command line. */
  cli: string;
  baseUrl: string;
  workspace: string;
  home: string;
  clock: ProcessOptions["clock"];
  /** The size at which to compact; left out, the agent's default. */
  window?: number;
}

/** `send` resolves when the turn has ended. */
export type RunningAgent = JsonProcess & { send(prompt: string): Promise<unknown> };

const inPeers = (...parts: string[]): string => resolve(process.env.PEERS_DIR ?? "", ...parts);
const moduleOf = (peer: Peer, path: string): string => inPeers(peer, "node_modules", path);
const manifestOf = (agent: AgentName): string =>
  agent === "carryover" ? "package.json" : moduleOf(agent, `${PEER_PACKAGES[agent]}/package.json`);

export const versionOf = (agent: AgentName): string => JSON.parse(readFileSync(manifestOf(agent), "utf8")).version;

export const installedPeers = (): Peer[] =>
  process.env.PEERS_DIR ? (Object.keys(PEER_PACKAGES) as Peer[]).filter((peer) => existsSync(manifestOf(peer))) : [];

const peerProcess = (command: string, args: string[], options: ProcessOptions): JsonProcess =>
  jsonProcess(command, args, { ...options, bin: inPeers("node", "bin") });

const windowFlag = (window?: number): string[] => (window ? ["--autocompact", String(window)] : []);

function carryover({ cli, baseUrl, window, ...place }: Start): RunningAgent {
  const flags = ["--json", "--model", MODEL, "--permission-mode", "auto", ...windowFlag(window)];
  const env = { ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_API_KEY: KEY, CARRYOVER_HOME: join(place.home, "carryover") };
  const child = jsonProcess(process.execPath, [cli, ...flags], { ...place, env });
  async function send(text: string) {
    const { error } = await child.ask({ type: "prompt", text }, ({ type }) => type === "turn_end");
    if (error) throw new Error(String(error));
  }
  return { ...child, send };
}

const switchedOn = (names: string[]) => Object.fromEntries(names.map((name) => [name, "1"]));

function claudeCode({ baseUrl, window, ...place }: Start): RunningAgent {
  const flags = [
    ..."-p --input-format stream-json --output-format stream-json --verbose --permission-mode dontAsk".split(" "),
    ...["--model", MODEL, "--allowedTools", "Read,Edit,Write,Bash,Grep,Glob", ...windowFlag(window)],
  ];
  const quiet = [
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
  ];
  const env = { ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_API_KEY: KEY, ...switchedOn(quiet) };
  const program = moduleOf("claude-code", `@anthropic-ai/claude-code-${PLATFORM}/claude`);
  const child = peerProcess(program, flags, { ...place, env });
  async function send(content: string) {
    const end = await child.ask({ type: "user", message: { role: "user", content } }, ({ type }) => type === "result");
    if (end.is_error) throw new Error(String(end.result));
  }
  return { ...child, send };
}

function pi({ baseUrl, window, ...place }: Start): RunningAgent {
  const settings = join(place.home, ".pi", "agent");
  const modelOverrides = window && { [MODEL]: { contextWindow: window } };
  mkdirSync(settings, { recursive: true });
  writeFileSync(
    join(settings, "models.json"),
    JSON.stringify({ providers: { anthropic: { baseUrl, modelOverrides } } }),
  );
  let last: Line["message"];
  const script = moduleOf("pi", `${PEER_PACKAGES.pi}/dist/bundle/cli.js`);
  const child = peerProcess("node", [script, "--mode", "rpc", "--model", `anthropic/${MODEL}`], {
    ...place,
    env: { ANTHROPIC_API_KEY: KEY, ...switchedOn(["PI_OFFLINE", "PI_SKIP_VERSION_CHECK"]) },
    onLine({ type, message }) {
      if (type === "message_end" && message?.role === "assistant") last = message;
    },
  });
  async function send(message: string) {
    const ends = ({ type, success }: Line) => type === "agent_settled" || (type === "response" && !success);
    const end = await child.ask({ type: "prompt", message }, ends);
    if (end.type === "response" || last?.stopReason === "error")
      throw new Error(String(end.error ?? last?.errorMessage));
  }
  return { ...child, send };
}

/** Over the Agent Client Protocol. Whatever the allow list does not cover is declined. */
function opencode({ baseUrl, window, ...place }: Start): RunningAgent {
  const models = window && { [MODEL]: { limit: { context: window, output: 128_000 } } };
  const config = {
    model: `anthropic/${MODEL}`,
    enabled_providers: ["anthropic"],
    autoupdate: false,
    share: "disabled",
    permission: { read: "allow", edit: "allow", bash: "allow", grep: "allow", glob: "allow" },
    provider: { anthropic: { options: { baseURL: `${baseUrl}/v1`, apiKey: KEY }, models } },
  };
  const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map(
    (name) => `OPENCODE_DISABLE_${name}`,
  );
  const child = peerProcess(moduleOf("opencode", `opencode-${PLATFORM}/bin/opencode`), ["acp", "--pure"], {
    ...place,
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), npm_config_offline: "true", ...switchedOn(off) },
    onLine({ id, method }) {
      if (!method || id === undefined) return;
      const declined = { result: { outcome: { outcome: "cancelled" } } };
      const unknown = { error: { code: -32601, message: "Method not found" } };
      child.write({ jsonrpc: "2.0", id, ...(method === "session/request_permission" ? declined : unknown) });
    },
  });
  let lastId = 0;
  async function ask(method: string, params: object) {
    const id = ++lastId;
    const reply = await child.ask({ jsonrpc: "2.0", id, method, params }, (line) => line.id === id && !line.method);
    if (reply.error) throw new Error(`${method}: ${JSON.stringify(reply.error)}`);
    return reply.result as { sessionId?: string };
  }
  const session = ask("initialize", { protocolVersion: 1, clientCapabilities: {} }).then(() =>
    ask("session/new", { cwd: place.workspace, mcpServers: [] }),
  );
  const send = async (text: string) =>
    ask("session/prompt", { sessionId: (await session).sessionId, prompt: [{ type: "text", text }] });
  return { ...child, send };
}

export const AGENTS: Record<AgentName, (start: Start) => RunningAgent> = {
  carryover,
  "claude-code": claudeCode,
  pi,
  opencode,
};
