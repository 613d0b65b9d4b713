import { t } from "@vscode/l10n";
import { TaskQueue } from "../../base/async";
import { messageOf, PlainError } from "../../base/errors";
import type { RunningProcess } from "../runner";
import type { Launch, openConfinement } from "./confine";
import { explainBlocks, setAside, WAY_OUT } from "./explain";
import type { SandboxRules } from "./paths";
import { type Probe, probe } from "./probe";

/** `reason` says why it is off. */
export type SandboxStatus = { on: true } | { on: false; reason: string };

interface SandboxHost {
  roots: string[];
  enabled(): boolean;
  rules(): Promise<SandboxRules>;
  /** Resolves to nothing if `command` may connect to `host`; otherwise to what the model is told. */
  approve(host: string, command: string, signal: AbortSignal): Promise<string | undefined>;
  /** `status` has become known. */
  checked?(): void;
  /** Guarded files that appeared while a command ran. A clone makes them too, or the user, so they are left in place. */
  appeared?(paths: string[]): void;
}

interface Confined {
  process: RunningProcess;
  /** What the model should know about the sandbox, given the command's new output. */
  explain(output: string, failed: boolean): string[];
}

interface Running {
  command: string;
  ended: AbortSignal;
  blocked: Set<string>;
  /** The guarded files as it began. */
  guarded: Set<string>;
}

/** Confines the commands that one chat runs without asking. It costs nothing until it is checked or used. */
export class Sandbox {
  private probing?: Promise<void>;
  private probed?: Probe;
  private confinement?: ReturnType<typeof openConfinement>;
  private readonly running = new Set<Running>();
  /** Looks at what ended commands have left, while the agent goes on. */
  private readonly looks = new TaskQueue();
  private readonly told = new Set<string>();
  /** By host, until the next command: a program that tries again must not ask again. */
  private readonly answers = new Map<string, Promise<string | undefined>>();

  constructor(private readonly host: SandboxHost) {}

  /** Undefined until `check` has found out. */
  get status(): SandboxStatus | undefined {
    if (!this.host.enabled()) return { on: false, reason: t("It is turned off in the settings.") };
    const reason = this.probed?.problem;
    return this.probed && (reason ? { on: false, reason } : { on: true });
  }

  async check(): Promise<SandboxStatus> {
    if (this.status) return this.status;
    this.probing ??= probe().then((probed) => {
      this.probed = probed;
      this.host.checked?.();
    });
    await this.probing;
    return this.check();
  }

  /** Undefined if there is no sandbox. Once there is one, a command that cannot be confined does not run at all. */
  async start(command: string, launch: Launch, signal: AbortSignal): Promise<Confined | undefined> {
    if (!(await this.check()).on) return undefined;
    this.answers.clear();
    const { process, paths, begin, guardedNow } = await this.confine(launch, signal).catch((error) => {
      signal.throwIfAborted();
      throw new PlainError(`The sandbox could not start this command: ${messageOf(error)}\n${WAY_OUT}`);
    });
    const ended = new AbortController();
    const running: Running = { command, ended: ended.signal, blocked: new Set(), guarded: new Set(paths.guarded) };
    // Only the first time: what appears while a job runs on may be the user's own.
    const setNewAside = () => {
      for (const line of paths.absent.splice(0).flatMap(setAside)) running.blocked.add(line);
    };
    const look = async () => {
      setNewAside();
      this.tellOfNew(await guardedNow(), [running, ...this.running]);
    };
    this.tellOfNew(paths.guarded, [...this.running]);
    this.running.add(running);
    void process.gone.then(() => {
      this.running.delete(running);
      ended.abort();
      // What keeps it from looking keeps the next command from starting, and is reported then.
      this.looks.run(look).catch(() => {});
    });
    begin();
    return {
      process,
      explain(output, failed) {
        setNewAside();
        const blocked = [...running.blocked];
        running.blocked.clear();
        return explainBlocks(blocked, output, failed, paths.hidden);
      },
    };
  }

  async close(): Promise<void> {
    await this.looks.drained();
    const confinement = await this.confinement?.catch(() => undefined);
    this.confinement = undefined;
    await confinement?.close();
  }

  private async confine(launch: Launch, signal: AbortSignal) {
    this.confinement ??= import("./confine")
      .then(({ openConfinement }) => openConfinement(this.host.roots, this.probed?.linux, (host) => this.gate(host)))
      .catch((error) => {
        this.confinement = undefined;
        throw error;
      });
    const [confinement, rules] = await Promise.all([this.confinement, this.host.rules()]);
    return confinement.start(launch, rules, signal);
  }

  private tellOfNew(guarded: string[], commands: Running[]): void {
    const paths = guarded.filter((path) => !this.told.has(path) && commands.some((one) => !one.guarded.has(path)));
    for (const path of paths) this.told.add(path);
    if (paths.length > 0) this.host.appeared?.(paths);
  }

  /** A connection does not say which command made it, so the question goes with the newest. */
  private async gate(host: string): Promise<boolean> {
    const running = [...this.running];
    const newest = running.at(-1);
    if (!newest) return false;
    const answer =
      this.answers.get(host) ?? this.host.approve(host, newest.command, newest.ended).catch(() => UNANSWERED);
    this.answers.set(host, answer);
    // Said in advance, for a command that gives up while the question is open.
    const line = (why: string) => `The sandbox blocked a connection to ${host}. ${why}`;
    newest.blocked.add(line(UNANSWERED));
    const refusal = await answer;
    newest.blocked.delete(line(UNANSWERED));
    if (refusal) for (const { blocked } of running) blocked.add(line(refusal));
    return !refusal;
  }
}

const UNANSWERED = "The user has not answered whether to allow it.";
