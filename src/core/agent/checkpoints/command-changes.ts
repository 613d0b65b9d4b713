// Tells, from two snapshots and the files' own times, what the agent's commands changed and what the user did meanwhile.
import { dirname } from "node:path";
import { asSeen, isHuge, onDisk, statsOf } from "../../workspace/checkpoints/files";
import type { Difference } from "../../workspace/checkpoints/git";
import type { Mirror, Snapshot } from "../../workspace/checkpoints/mirror";
import { versionOf } from "../../workspace/checkpoints/versions";
import type { Workspace } from "../../workspace/workspace";
import type { FileChange, FileHistory } from "./file-history";

/** A time in which the agent waited for a command, or in which only a background job ran. One without an end goes on. */
export interface Span {
  by: "command" | "job";
  start: number;
  end?: number;
}

/** The time between two checkpoints. Times are the machine's, as files have them. */
export interface Period {
  /** The last journal entry before it. */
  from: number;
  startedAt: number;
  /** By workspace folder. A folder without one could not be saved. */
  snapshots: Record<string, Snapshot>;
  running: Span[];
  /** The last journal entry before the first command. */
  firstCommand?: number;
  /** Files that the user changed between two of the agent's own changes. */
  mixed: string[];
  /** After a crash: the last sign of life. Whose the later changes are is not known. */
  crashedAt?: number;
}

/** A file's time comes from a clock that ticks only every few milliseconds, or every two seconds on FAT. */
const slackOf = (time: number): number => (time % 1000 === 0 ? 2000 : 20);

export function atWork({ running }: Period, time: number): Span["by"] | undefined {
  const spans = running.filter(({ start, end = time }) => start - slackOf(time) <= time && time <= end + 1);
  return (spans.find(({ by }) => by === "command") ?? spans[0])?.by;
}

export async function commandChanges(
  period: Period,
  ends: { mirror: Mirror; snapshot: Snapshot }[],
  history: FileHistory,
  workspace: Workspace,
): Promise<FileChange[]> {
  const edited = new Map(
    [...history.steps].flatMap(([path, steps]) =>
      (steps.at(-1)?.at ?? 0) > period.from ? [[path, steps.filter(({ at }) => at > period.from)] as const] : [],
    ),
  );
  const changes = new Map<string, FileChange>();
  const unchanged = new Set<string>();
  for (const { mirror, snapshot } of ends) {
    const start = period.snapshots[mirror.root];
    if (!start) continue;
    const huge = new Set([...start.huge, ...snapshot.huge]);
    const all = (await mirror.differences(start.tree, snapshot.tree)).filter(({ path }) => !huge.has(path));
    const isCommands = commandsAmong(all, period);
    const own = all.filter((file) => edited.has(file.path) || isCommands(file));
    const found = own.map(({ path }): FileChange => {
      const time = changedAt(path);
      // A server can run for the whole turn, while the user works on in another program.
      const unsure = atWork(period, time) === "job" || time > (period.crashedAt ?? time);
      return { path, before: undefined, after: undefined, mixed: unsure };
    });
    await mirror.read([...own.map(({ before }) => before), ...own.map(({ after }) => after)], (content, index) => {
      const change = found[index % own.length] as FileChange;
      if (index < own.length) change.before = history.keep(change.path, content);
      else change.after = versionOf(content);
    });
    for (const change of found) changes.set(change.path, change);
    const rest = [...edited.keys()].filter((path) => !changes.has(path) && !huge.has(path));
    for (const path of await mirror.covered(rest)) unchanged.add(path);
  }

  // The edits by tools are known exactly, also of files that git ignores. What commands did to those files joins them.
  for (const [path, steps] of edited) {
    const [first, last, change] = [steps[0], steps.at(-1), changes.get(path)];
    changes.delete(path);
    if (!first || !last || isHuge(statsOf(path))) continue;
    const content = await asSeen(workspace, path);
    const after = versionOf(content);
    let { before } = first;
    if (first.at > (period.firstCommand ?? 0)) {
      if (change) before = change.before;
      else if (unchanged.has(path)) before = history.keep(path, onDisk(path));
    }
    const unbroken = steps.every((step, index) => step.before === (index > 0 ? steps[index - 1]?.after : before));
    if (unbroken && after === last.after) continue;
    const byUser =
      after !== last.after &&
      content &&
      (atWork(period, changedAt(path)) !== "command" || after !== versionOf(onDisk(path)));
    changes.set(path, { path, before, after, mixed: Boolean(byUser || change?.mixed) });
  }
  for (const change of changes.values())
    change.mixed ||=
      period.mixed.includes(change.path) || (workspace.editor?.savedAt?.(change.path) ?? 0) > period.startedAt;
  return [...changes.values()];
}

function commandsAmong(all: Difference[], period: Period): (file: Difference) => boolean {
  const deleted = new Set(all.flatMap(({ before, after }) => (after ? [] : (before?.id ?? []))));
  const running = (time: number) => atWork(period, time) !== undefined;
  return ({ path, before, after }) => {
    const stats = statsOf(path);
    // A deleted file has no time to go by, and bringing one back loses nothing.
    if (!after || !stats) return true;
    if (before) return running(stats.ctimeMs);
    // The files of a folder that was moved keep their times.
    if (deleted.has(after.id)) return true;
    // One that is new to the snapshots but not to the disk was ignored until now. A rewind must not delete it.
    const older = stats.birthtimeMs > 0 && stats.birthtimeMs < period.startedAt - slackOf(stats.birthtimeMs);
    return older ? deleted.size > 0 && running(stats.mtimeMs) : running(stats.ctimeMs);
  };
}

/** For a deleted file, no earlier than it was deleted. */
const changedAt = (path: string): number =>
  statsOf(path)?.ctimeMs ?? (dirname(path) === path ? 0 : changedAt(dirname(path)));
