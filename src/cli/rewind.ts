import { t } from "@vscode/l10n";
import { type Chat, PlainError, type RestoreResult } from "../core";
import { table } from "./format";

const ARGUMENT = /^(?:(undo)|(\d+)(?:\s+(both|chat|code))?)(?:\s+(preview|keep|overwrite))?$/;

/** Shows `plan` to the person at the terminal, and gives whether to go ahead. */
export type Confirm = (plan: string) => Promise<boolean>;

export async function rewindCommand({ changes }: Chat, argument: string, confirm?: Confirm): Promise<string> {
  const [, undo, number, what, how] = ARGUMENT.exec(argument) ?? [];
  const options = { overwrite: how === "overwrite", keepMine: how === "keep" };
  if (undo && how !== "preview") return lines(t("Undone."), ...report(await changes.undo(options)));

  const prompts = changes.prompts();
  if (prompts.length === 0) return t("There is nothing to rewind.");
  const usage = t("/rewind N [both|chat|code] [preview|keep|overwrite] goes back to before prompt N.");
  if (!argument) return lines(table(prompts.map(({ text }, index) => [String(index + 1), text])), usage);
  const prompt = prompts[Number(number) - 1];
  if (!prompt) throw new PlainError(`${usage} ${t("N is from 1 to {0}.", prompts.length)}`);

  const code = what !== "chat";
  const preview = code ? await changes.preview(prompt.id) : { files: [], missed: false };
  const missed = preview.missed && t("What commands did is not covered.");
  const files = preview.files.filter(({ mine }) => !(mine && options.keepMine));
  const plan = lines(files.map(({ description }) => description).join("\n") || t("No file would change."), missed);
  if (how === "preview") return plan;
  const wouldWrite = files.length > 0 && (options.overwrite || !files.some(({ mine }) => mine));
  if (wouldWrite && confirm && !(await confirm(plan))) return t("Nothing was changed.");
  const result = await changes.rewind(prompt.id, { conversation: what !== "code", code, ...options });
  return lines(t("Rewound to before: {0}", prompt.text), ...report(result), missed, t("/rewind undo takes this back."));
}

function report(result: RestoreResult): (string | false | undefined)[] {
  if ("conflicts" in result)
    throw new PlainError(
      t(
        "Nothing was done, as you have changed {0} since. Add keep to restore only the rest, or overwrite.",
        result.conflicts.join(", "),
      ),
    );
  const { restored, kept } = result;
  return [restored.length > 0 && t("Restored {0}.", restored.join(", ")), kept && t("Kept your {0}.", kept.join(", "))];
}

const lines = (...all: (string | false | undefined)[]): string => all.filter(Boolean).join("\n");
