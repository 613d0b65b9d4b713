import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { t } from "@vscode/l10n";
import { messageOf, PlainError } from "../base/errors";
import { redactKeys } from "../base/secrets";
import { settlesWithin } from "../workspace/process-wait";
import type { McpConnection } from "./mcp-connection";
import type { DeclaredServer } from "./mcp-sources";
import { endpointOf, type Inputs } from "./mcp-variables";
import type { ProjectFiles } from "./project-files";
import type { Notify, ProjectHost } from "./project-host";

/** How long after its start the chat waits for a server. A slower one joins when it is ready. */
const PATIENCE_MS = 5000;

export type ServerState =
  | { kind: "starting" }
  | { kind: "ready"; connection: McpConnection }
  | { kind: "signed-out" }
  | { kind: "failed"; reason: string; log?: string };

interface Surroundings {
  host: ProjectHost;
  files: ProjectFiles;
  notify: Notify;
  inputs: Inputs;
  variables: Record<string, string>;
}

/** An approved server. It starts at once, and again when it is needed after a failure. */
export class McpServer {
  readonly name: string;
  /** Its variables that have no value. */
  readonly unset = new Set<string>();
  /** Its last run that got as far as listing its tools. */
  lastReady?: McpConnection;
  private run?: McpConnection;
  private failure?: { reason: string; log?: string };
  private starting = true;
  private started: Promise<void>;
  private patientUntil = 0;
  private told?: string;
  private signingIn?: AbortController;
  private readonly closing = new AbortController();

  constructor(
    private readonly declared: DeclaredServer,
    private readonly surroundings: Surroundings,
  ) {
    this.name = declared.config.name;
    this.started = this.start();
  }

  get state(): ServerState {
    const { run, failure } = this;
    if (this.starting) return { kind: "starting" };
    if (run && !run.lost) return { kind: "ready", connection: run };
    return run?.challenge ? { kind: "signed-out" } : { kind: "failed", reason: run?.lost ?? "", ...failure };
  }

  async waitBriefly(signal: AbortSignal): Promise<void> {
    await settlesWithin(this.started, Math.max(0, this.patientUntil - Date.now()), signal);
    signal.throwIfAborted();
  }

  async connection(signal: AbortSignal): Promise<McpConnection> {
    if (this.state.kind !== "ready") await this.restarted(signal);
    const { state } = this;
    if (state.kind === "ready") return state.connection;
    const why = state.kind === "failed" ? state.reason : `The user must sign in, with /mcp login ${this.name}.`;
    throw new PlainError(`The MCP server ${this.name} is not available. ${why}`);
  }

  /** Gives the page on which the user signs in. The chat goes on meanwhile, and is told how it ended. */
  async signIn(signal: AbortSignal): Promise<string> {
    const { host, notify } = this.surroundings;
    await this.restarted(signal);
    const { endpoint, challenge } = this.run ?? {};
    if (!endpoint || !("url" in endpoint) || !challenge)
      throw new PlainError(t("The MCP server {0} does not ask for a sign-in.", this.name));
    this.signingIn?.abort();
    this.signingIn = new AbortController();
    const stopped = AbortSignal.any([this.signingIn.signal, this.closing.signal]);
    const failure = (error: unknown) => t("Signing in to {0} failed. {1}", this.name, messageOf(error));
    const { beginSignIn } = await import("./mcp-sign-in");
    const { page, finished } = await beginSignIn(host.home, endpoint, challenge, stopped).catch((error) => {
      throw new PlainError(failure(error));
    });
    finished
      .then(() => this.restarted(stopped))
      .then(() => this.state.kind === "ready" && notify(t("You are signed in to {0}.", this.name), { level: "info" }))
      .catch((error) => stopped.aborted || notify(failure(error)));
    host.openUrl?.(page);
    return page;
  }

  async signOut(signal: AbortSignal): Promise<void> {
    await settlesWithin(this.started, Number.POSITIVE_INFINITY, signal);
    const endpoint = this.run?.endpoint;
    if (endpoint && "url" in endpoint) (await import("./mcp-sign-in")).signOut(this.surroundings.host.home, endpoint);
    await this.restarted(signal);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.started;
    await this.run?.close();
  }

  private async restarted(signal: AbortSignal): Promise<void> {
    if (!this.starting) this.started = this.start();
    await settlesWithin(this.started, Number.POSITIVE_INFINITY, signal);
    signal.throwIfAborted();
  }

  private async start(): Promise<void> {
    const { signal } = this.closing;
    const { config, root } = this.declared;
    const { host, files, inputs, variables } = this.surroundings;
    const keys = host.keys?.() ?? [];
    const passwords = [...inputs.values()].flatMap(({ value, secret }) => (secret ? value : []));
    const unset = (written: string) => {
      this.unset.add(written);
      config.complain(t("{0} is not set, so the server {1} gets it as written.", written, this.name));
    };
    [this.starting, this.failure, this.patientUntil] = [true, undefined, Date.now() + PATIENCE_MS];
    try {
      await this.run?.close();
      this.run = undefined;
      const { McpConnection } = await import("./mcp-connection");
      signal.throwIfAborted();
      const endpoint = endpointOf(config, { root, inputs, variables, files, keys, unset });
      const conceal = (text: string) => redactKeys(text, [...keys, ...passwords]);
      this.run = new McpConnection(endpoint, { home: host.home, root, conceal });
      await this.run.open(signal);
      [this.lastReady, this.told] = [this.run, undefined];
    } catch (error) {
      this.failure = { reason: messageOf(error), log: signal.aborted ? undefined : await this.saveLog() };
      if (!signal.aborted) this.tellFailure(this.failure);
    } finally {
      this.starting = false;
    }
  }

  /** Once, however often the agent tries again. */
  private tellFailure({ reason, log }: { reason: string; log?: string }): void {
    const { notify } = this.surroundings;
    const signedOut = this.run?.challenge !== undefined;
    const text = signedOut
      ? t("The MCP server {0} needs you to sign in: /mcp login {0}", this.name)
      : t("The MCP server {0} could not start. {1}", this.name, reason);
    if (text !== this.told) notify(text, signedOut ? { level: "info" } : { log });
    this.told = text;
  }

  /** The latest failure of each server. Undefined if it left nothing, or the file cannot be written. */
  private async saveLog(): Promise<string | undefined> {
    const text = this.run?.log;
    if (!text || this.run?.challenge) return undefined;
    const { createHash } = await import("node:crypto");
    const id = createHash("sha256").update(`${this.declared.root}\0${this.name}`).digest("hex").slice(0, 8);
    const folder = join(this.surroundings.host.home, "programs", "logs");
    const path = join(folder, `${this.name.replace(/\W+/g, "-").slice(0, 40)}-${id}.log`);
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(path, text, { mode: 0o600 });
      return path;
    } catch {
      return undefined;
    }
  }
}
