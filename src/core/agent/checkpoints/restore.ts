import { asSeen, isHuge, onDisk, replaceAll, statsOf } from "../../workspace/checkpoints/files";
import { type Version, versionOf } from "../../workspace/checkpoints/versions";
import type { Workspace } from "../../workspace/workspace";
import type { Checkpoints } from "./checkpoints";
import type { FileHistory, Step } from "./file-history";

export interface Restoration {
  path: string;
  action: "restore" | "delete" | "recreate";
  /** The user has changed the file too, and restoring it takes that back as well. */
  mine: boolean;
  target: Version;
}

/** What it takes to undo the chat's changes from entry `since` on. Files that only the user changed are no part of it. */
export async function planRestore(
  history: FileHistory,
  workspace: Workspace,
  since: number,
  paths: Iterable<string> = history.steps.keys(),
): Promise<Restoration[]> {
  const plan: Restoration[] = [];
  for (const path of [...paths].sort()) {
    const own = history.steps.get(path)?.filter(({ at }) => at >= since) ?? [];
    if (own.length === 0 || isHuge(statsOf(path))) continue;
    const exact = (version: Version) => history.exact(path, version);
    const steps = own.map((step) => ({ ...step, before: exact(step.before), after: exact(step.after) }));
    const [wanted, last] = [steps[0]?.before, steps.at(-1)];
    const [seen, saved] = [versionOf(await asSeen(workspace, path)), versionOf(onDisk(path))];
    // A step is recorded before it is made, so a crash can leave the file as the last one found it.
    const interrupted = seen === last?.before;
    if ((seen === wanted && saved === wanted) || (last?.after === wanted && !interrupted)) continue;
    const action = wanted === undefined ? "delete" : saved === undefined ? "recreate" : "restore";
    const mine = seen !== wanted && (usersVersions(steps).get(seen) ?? true);
    plan.push({ path, action, mine, target: own[0]?.before });
  }
  return plan;
}

/** For each version that the file went through: whether it holds something that the user did after the first. */
function usersVersions(steps: Step[]): Map<Version, boolean> {
  const users = new Map<Version, boolean>([[steps[0]?.before, false]]);
  for (const { before, after, mixed } of steps) {
    if (!users.has(before)) users.set(before, true);
    if (!users.has(after)) users.set(after, Boolean(mixed || users.get(before)));
  }
  return users;
}

/** Restores all of the files or none, having stored what they hold now, so that this can be undone in turn. */
export async function restore(
  checkpoints: Checkpoints,
  workspace: Workspace,
  plan: Restoration[],
  withChat: boolean,
): Promise<void> {
  if (plan.length === 0) return;
  const { history } = checkpoints;
  const changes = [];
  for (const { path, target, mine } of plan)
    changes.push({
      path,
      before: history.keep(path, await asSeen(workspace, path), mine),
      after: history.keep(path, history.content(path, target)),
      saved: history.keep(path, onDisk(path)),
    });
  checkpoints.record(changes, { restore: withChat ? "both" : "files" });
  try {
    replaceAll(
      workspace,
      changes.map(({ path, saved, after }) => ({
        path,
        from: () => history.content(path, saved),
        to: () => history.content(path, after),
        removes: after === undefined,
      })),
    );
  } catch (error) {
    checkpoints.record(
      changes.map(({ path, before, after }) => ({ path, before: after, after: before })),
      { restore: "failed" },
    );
    throw error;
  }
}
