import { once } from "node:events";
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { quote } from "@anthropic-ai/sandbox-runtime/dist/utils/shell-quote.js";
import { TaskQueue } from "../../base/async";
import { PlainError } from "../../base/errors";
import { type RunningProcess, startProcess } from "../runner";
import type { LinuxPrograms } from "./probe";
import { type Gate, type Listener, listen, startProxy } from "./proxy";

/** Below the range that the system hands out, and no well-known program's. */
export const PROXY_PORT = 31_281;
/** Lower ports need rights that the user lacks. */
const FIRST_PORT = 1024;
const FOLLOW_MS = 500;
const TICKS_BETWEEN_LISTINGS = 10;
const MAX_RELAY_START_MS = 2000;
/** How long socat lets a reply take after the request's end has closed. */
const SOCAT_PATIENCE = "-t3600";
/** As /proc/net writes them: the address that reaches a server on loopback, or on every interface. */
const LOOPBACK: Record<string, string> = {
  "0100007F": "127.0.0.1",
  "00000000": "127.0.0.1",
  "0000000000000000FFFF00000100007F": "127.0.0.1",
  "00000000000000000000000000000000": "127.0.0.1",
  "00000000000000000000000001000000": "::1",
};

/**
 * One network for all of a chat's sandboxed commands, so that each reaches the servers that the others started.
 * It has only loopback. Its servers are published on the machine's loopback, and the machine's are relayed into it,
 * behind the gate.
 */
export class LinuxNetwork {
  private readonly relayed = new Map<number, Listener>();
  private readonly published = new Map<number, Listener | undefined>();
  /** Relays that were told to end, and may still be listening. */
  private readonly leaving = new Set<number>();
  private readonly updates = new TaskQueue();
  private proxy?: Listener;
  private commands = 0;
  private timer?: NodeJS.Timeout;

  private constructor(
    private readonly programs: LinuxPrograms,
    private readonly folder: string,
    private readonly gate: Gate,
    /** A shell that keeps the network in being, and starts the relays in it. */
    private readonly holder: RunningProcess,
    private readonly pid: string,
  ) {}

  static async open(programs: LinuxPrograms, folder: string, gate: Gate): Promise<LinuxNetwork> {
    const args = ["--unshare-user", "--unshare-net", "--dev-bind", "/", "/", "/bin/sh"];
    const holder = startProcess(programs.bwrap, args, { cwd: "/", input: { open: true } });
    holder.stdin?.write("echo $$; exec >/dev/null 2>&1\n");
    const errors = text(holder.stderr).catch(() => "");
    const [pid] = await Promise.race([once(holder.stdout, "data"), holder.exited.then(() => [])]);
    if (!pid) throw new PlainError((await errors).trim());
    const network = new LinuxNetwork(programs, folder, gate, holder, String(pid).trim());
    network.proxy = await startProxy(gate, { path: network.socketFor(PROXY_PORT) });
    network.startRelay(PROXY_PORT);
    await network.relaysListen([PROXY_PORT]);
    return network;
  }

  get alive(): boolean {
    return this.holder.alive();
  }

  /** The runner's arguments for a program in this network. */
  enter(file: string, args: string[]): [string, string[]] {
    return [this.programs.nsenter, ["-t", this.pid, "-U", "-n", "--preserve-credentials", file, ...args]];
  }

  /** Keeps up with the servers for as long as a command runs. */
  followWhile(running: Promise<void>): void {
    const update = () => void this.update().catch(() => {});
    let ticks = 0;
    let last = "";
    this.commands++;
    this.timer ??= setInterval(() => {
      // Listing the sockets takes the kernel milliseconds, and counting them does not.
      const counts = socketCounts(this.pid) + socketCounts("self");
      if (counts !== last || ++ticks % TICKS_BETWEEN_LISTINGS === 0) update();
      last = counts;
    }, FOLLOW_MS);
    void running.then(() => {
      if (--this.commands === 0) this.timer = void clearInterval(this.timer);
      if (this.published.size > 0) update();
    });
  }

  /** Follows the servers that have started or ended, on either side. */
  update(): Promise<void> {
    return this.updates.run(async () => {
      const [outside, inside] = await Promise.all([
        listening("self"),
        this.commands > 0 ? listening(this.pid) : new Map<number, string>(),
      ]);
      if (!this.alive) return;
      for (const port of this.leaving) if (!inside.delete(port)) this.leaving.delete(port);
      for (const port of [PROXY_PORT, ...this.relayed.keys()]) inside.delete(port);
      for (const [port, listener] of this.published) if (listener) outside.delete(port);

      for (const [port, listener] of this.published)
        if (!inside.has(port)) {
          listener?.close();
          this.published.delete(port);
        }
      for (const [port, host] of inside) if (!this.published.has(port)) await this.publish(port, host);

      const ended = [...this.relayed.keys()].filter((port) => !outside.has(port));
      for (const port of ended) this.endRelay(port);
      const started = [...outside].filter(
        ([port]) => port !== PROXY_PORT && !this.relayed.has(port) && !inside.has(port),
      );
      for (const [port, host] of started) await this.relay(port, host);
      await this.relaysListen(
        started.map(([port]) => port),
        ended,
      );
    });
  }

  async close(): Promise<void> {
    await this.holder.stop();
    await this.updates.drained();
    for (const listener of [this.proxy, ...this.relayed.values(), ...this.published.values()]) listener?.close();
  }

  private async publish(port: number, host: string): Promise<void> {
    const target = `TCP:${host.includes(":") ? `[${host}]` : host}:${port}`;
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      try {
        const socat = this.enter(this.programs.socat, ["-t1", "-", target]);
        const { stdin, stdout } = startProcess(...socat, { cwd: "/", input: { open: true } });
        if (stdin) pipeline(socket, stdin, () => {});
        pipeline(stdout, socket, () => {});
      } catch {
        socket.destroy();
      }
    });
    // If the port is taken out here, the server is still reachable from the other commands.
    this.published.set(port, await listen(server, { port, host: "127.0.0.1" }).catch(() => undefined));
  }

  private async relay(port: number, host: string): Promise<void> {
    const server = createServer({ allowHalfOpen: true }, async (socket: Socket) => {
      if (!(await this.gate(`localhost:${port}`))) return void socket.destroy();
      pipeline(socket, connect({ port, host, allowHalfOpen: true }), socket, () => {});
    });
    this.relayed.set(port, await listen(server, { path: this.socketFor(port) }));
    this.startRelay(port);
  }

  private startRelay(port: number): void {
    const ends = [`TCP-LISTEN:${port},fork,reuseaddr,backlog=128`, `UNIX-CONNECT:${this.socketFor(port)}`];
    this.holder.stdin?.write(`${quote([this.programs.socat, SOCAT_PATIENCE, ...ends])} & relay${port}=$!\n`);
  }

  private endRelay(port: number): void {
    this.holder.stdin?.write(`kill $relay${port}; wait $relay${port}\n`);
    this.relayed.get(port)?.close();
    this.relayed.delete(port);
    this.leaving.add(port);
  }

  /** A command that starts at once must find the relays for `started`, and the ports in `ended` free. */
  private async relaysListen(started: number[], ended: number[] = []): Promise<void> {
    if (started.length + ended.length === 0) return;
    for (const deadline = Date.now() + MAX_RELAY_START_MS; Date.now() < deadline; await sleep(2)) {
      const inside = await listening(this.pid);
      for (const port of ended) if (!inside.has(port)) this.leaving.delete(port);
      if (started.every((port) => inside.has(port)) && !ended.some((port) => inside.has(port))) return;
    }
  }

  private socketFor(port: number): string {
    return join(this.folder, `${port}.sock`);
  }
}

function socketCounts(pid: string): string {
  return ["sockstat", "sockstat6"]
    .map((name) => {
      try {
        return /TCP6?: inuse \d+/.exec(readFileSync(`/proc/${pid}/net/${name}`, "latin1"))?.[0];
      } catch {
        return "";
      }
    })
    .join();
}

/** The ports that servers hold on loopback in the network of a process, each with the address that reaches it. */
async function listening(pid: string): Promise<Map<number, string>> {
  const tables = await Promise.all(
    ["tcp6", "tcp"].map((name) => readFile(`/proc/${pid}/net/${name}`, "latin1").catch(() => "")),
  );
  const ports = new Map<number, string>();
  for (const [, address = "", hex = ""] of tables.join("").matchAll(/: (\w+):(\w{4}) 0+:0000 0A /g)) {
    const [host, port] = [LOOPBACK[address], Number.parseInt(hex, 16)];
    if (host && port >= FIRST_PORT) ports.set(port, host);
  }
  return ports;
}
