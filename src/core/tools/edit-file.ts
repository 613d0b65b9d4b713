import * as z from "zod/mini";
import { messageOf, PlainError } from "../base/errors";
import { SECRET_MASK } from "../base/secrets";
import { checkSize } from "../workspace/text-file";
import { preparedEdit } from "./apply-change";
import { MASK_ADVICE, refuseStandIns, withoutLineMarks } from "./markers";
import { nearestText } from "./nearest-text";
import { openNotebook } from "./notebook";
import { replaceText, TextNotFoundError } from "./replace-text";
import { defineTool } from "./tool";
import { missing, toolPath } from "./tool-path";

const MAX_FAILURES = 3;

const replacement = z.object({ old_text: z.string(), new_text: z.string(), all: z.optional(z.boolean()) });
const input = z.object({
  path: z.string(),
  ...z.partial(replacement).shape,
  edits: z.optional(z.array(replacement)),
});

type Replacement = z.infer<typeof replacement>;

export const editFileTool = defineTool({
  name: "edit_file",
  description:
    "Replace an exact old_text, unique unless all is set. Keep it short. Or give several edits, applied in order, all or none. Needs no earlier read.",
  input,
  edits: () => true,
  target: ({ path }, workspace) => workspace.label(path),
  async prepare(call, context) {
    const { workspace } = context;
    const path = toolPath(workspace, call.path);
    const replacements = replacementsOf(call);
    try {
      const before = await workspace.readText(path);
      if (before === undefined) throw missing(workspace.label(path));
      const notebook = openNotebook(path, before);
      // A notebook's metadata is only in its JSON.
      const asCells =
        notebook && replacements.some(({ old_text: old }) => notebook.text.includes(old) || !before.includes(old));
      const after = asCells
        ? await notebook.save(await replaceEach(notebook.text, replacements))
        : await replaceEach(before, replacements);
      checkSize(after.length, workspace.label(path));
      refuseStandIns(before, after);
      return preparedEdit(context, { path, before, after }, (text) => openNotebook(path, text)?.text ?? text);
    } catch (error) {
      if (workspace.contains(path)) throw error;
      // The error tells what the file holds, and outside the workspace that takes approval.
      return { access: { kind: "read", path }, run: () => Promise.reject(error) };
    }
  },
});

function replacementsOf({ old_text, new_text, all, edits = [] }: z.infer<typeof input>): Replacement[] {
  // Some models fill every field, the unused ones with "".
  if (edits.length > 0 && !old_text && !new_text) return edits.map((edit) => ({ all, ...edit }));
  if (old_text === undefined || new_text === undefined) throw new PlainError("Give old_text and new_text, or edits.");
  return [{ old_text, new_text, all }, ...edits];
}

async function replaceEach(original: string, replacements: Replacement[]): Promise<string> {
  let text = original;
  const failures: string[] = [];
  // Every failure is reported at once, so that one more try is enough.
  for (const [index, { old_text, new_text, all = false }] of replacements.entries()) {
    try {
      text = replaceText(text, withoutLineMarks(old_text, original), withoutLineMarks(new_text, original), all);
    } catch (error) {
      const which = replacements.length > 1 ? `Edit ${index + 1}: ` : "";
      if (failures.push(which + (await explain(error))) === MAX_FAILURES) break;
    }
  }
  if (failures.length === 0) return text;
  throw new PlainError([...(replacements.length > 1 ? ["No edit was made."] : []), ...failures].join("\n"));
}

async function explain(error: unknown): Promise<string> {
  if (!(error instanceof TextNotFoundError)) return messageOf(error);
  const hint = error.wanted.includes(SECRET_MASK) ? MASK_ADVICE : await nearestText(error.text, error.wanted);
  return `${error.message} ${hint}`;
}
