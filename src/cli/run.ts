import { constants } from "node:os";
import { t } from "@vscode/l10n";
import type { Prompt, TurnEnd } from "../core";
import { Chat, defaultHome, messageOf, PlainError, withMentions } from "../core";
import { confirmOn, terminalApprover } from "./approvals";
import { historyCommand, latestChatId } from "./history-commands";
import { commandLineHost } from "./host";
import { pipedInput } from "./input";
import { JsonAsks } from "./json-asks";
import { JsonOutput } from "./json-output";
import { runInteractive, runJsonLines, runOnePrompt } from "./modes";
import { HELP, type Options, parseOptions, UsageError } from "./options";
import { Screen } from "./screen";
import { Session } from "./session";
import { SettingsFile } from "./settings-file";
import { TextOutput } from "./text-output";

const EXIT_CODES: Record<TurnEnd["kind"], number> = { done: 0, failed: 1, paused: 3, stopped: 130 };
const BAD_USAGE = 2;
const BROKEN_PIPE = 141;

/** What to undo before the process ends, last first. */
const cleanUps: (() => void | Promise<void>)[] = [];
const leaving = new AbortController();

export async function run(args: string[], version: string): Promise<void> {
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    const code = 128 + constants.signals[name];
    process.on(name, () => (leaving.signal.aborted ? process.exit(code) : leave(code)));
  }
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => leave(BROKEN_PIPE));
  process.on("uncaughtException", fail);
  try {
    const options = parseOptions(args);
    const text = options.help ? HELP : options.version ? `${version}\n` : await historyCommand(options, defaultHome());
    if (text !== undefined) process.stdout.write(text);
    await leave(text === undefined ? EXIT_CODES[(await chatWith(options)).kind] : 0);
  } catch (error) {
    await fail(error);
  }
}

function fail(error: unknown): Promise<void> {
  const expected = error instanceof PlainError || !(error instanceof Error);
  cleanUps.unshift(() => new Screen().note(`carryover: ${expected ? messageOf(error) : error.stack}`, "red"));
  return leave(error instanceof UsageError ? BAD_USAGE : 1);
}

async function leave(code: number): Promise<void> {
  if (leaving.signal.aborted) return;
  leaving.abort();
  while (cleanUps.length > 0) {
    try {
      await cleanUps.pop()?.();
    } catch (error) {
      new Screen().note(`carryover: ${messageOf(error)}`, "red");
    }
  }
  // Pipes are written asynchronously, and exiting would cut off what they have not taken yet.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit(code);
}

async function chatWith(options: Options): Promise<TurnEnd> {
  const home = defaultHome();
  const file = new SettingsFile(home);
  const id = options.continue ? await latestChatId(home) : options.resume;
  const onTerminal = !options.json && process.stdin.isTTY && process.stderr.isTTY;
  const prompt = options.prompt === undefined && (options.json || onTerminal) ? undefined : await promptOf(options);

  const terminal = onTerminal ? new (await import("./terminal")).Terminal() : undefined;
  const markdown = process.stdout.isTTY && !options.json ? await import("./markdown") : undefined;
  const screen = terminal ?? new Screen(markdown?.renderMarkdown);
  const json = options.json ? new JsonOutput() : undefined;
  const output = json ?? new TextOutput(screen, markdown?.lastBlockAt);
  const asks = json && options.ask ? new JsonAsks(json) : undefined;
  cleanUps.push(() => {
    terminal?.close();
    output.flush();
  });
  for (const name of file.unknownNames) screen.note(t('{0}: There is no setting "{1}".', file.path, name), "yellow");

  const host = commandLineHost(options, file, terminal ? terminalApprover(terminal, () => session) : asks?.ask);
  const session: Session = id ? await Session.resume(id, host, output) : new Session(Chat.create(host), host, output);
  cleanUps.push(async () => {
    const { id, title, readOnly } = session.chat.status();
    await session.chat.close();
    if (terminal && title && !readOnly) screen.note(t("To go on: carryover --resume {0}", id), "dim");
  });
  const { readOnly } = session.chat.status();
  if (readOnly) throw new PlainError(readOnly);
  await session.prefer({ model: options.overrides.model, mode: options.overrides.permissionMode });

  // Piped text is not the user's typing, so what it mentions is not attached.
  const first = prompt && options.prompt?.trim() ? withMentions(prompt, host.workspace) : prompt;
  if (first && !asks) return runOnePrompt(session, first, terminal);
  if (!terminal) return runJsonLines(session, leaving.signal, asks, first);
  session.confirm = (plan) => confirmOn(terminal, plan);
  return runInteractive(session, terminal);
}

async function promptOf({ prompt = "", ask }: Options): Promise<Prompt> {
  const piped = ask ? "" : await pipedInput(prompt.trim() !== "");
  if (!prompt.trim() && !piped.trim()) throw new UsageError(t("There is no prompt. Give one with -p, or pipe it in."));
  if (!prompt.trim() || !piped.trim()) return { text: prompt.trim() ? prompt : piped.trimEnd() };
  return { text: prompt, attachments: [{ kind: "text", label: "Piped input", text: piped }] };
}
