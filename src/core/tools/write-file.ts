import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { checkSize, withLf } from "../workspace/text-file";
import { applyChange } from "./apply-change";
import { versionOf } from "./file-version";
import { refuseStandIns, withoutLineMarks } from "./markers";
import { EMPTY_NOTEBOOK, openNotebook } from "./notebook";
import { defineTool } from "./tool";
import { toolPath } from "./tool-path";

export const writeFileTool = defineTool({
  name: "write_file",
  description: "Create a file and its folders, or replace one that you have read. Prefer edit_file for changes.",
  input: z.object({ path: z.string(), content: z.string() }),
  edits: () => true,
  target: ({ path }, workspace) => workspace.label(path),
  async prepare({ path: given, content }, context) {
    const { workspace } = context;
    const path = toolPath(workspace, given);
    const label = workspace.label(path);
    checkSize(content.length, label);
    const before = await workspace.readText(path);
    if (await workspace.unsaved(path))
      throw new PlainError(`${label} holds the user's unsaved typing. Read it, then use edit_file.`);
    const after = await fileText(path, before, withoutLineMarks(content, before ?? ""));
    if (before && !context.hasSeen?.(path, before))
      throw new PlainError(`Nothing was written: you have not read ${label} as it is now. Read it first.`);
    refuseStandIns(before, after);
    const changed = { path, before, after };
    const report = `${before === undefined ? "Created" : "Wrote"} ${label}.`;
    return {
      access: { kind: "edit", ...changed },
      run: async () => ({ ...(await applyChange(context, changed, report)), facts: { version: versionOf(after) } }),
    };
  },
});

/** The model is shown neither a file's BOM, nor its CRLF endings, nor a notebook's JSON, so all are kept for it. */
async function fileText(path: string, before: string | undefined, content: string): Promise<string> {
  const notebook = content.startsWith("«") ? openNotebook(path, before || EMPTY_NOTEBOOK) : undefined;
  if (notebook) return notebook.save(content);
  if (before === undefined) return content;
  const text = content.replace(/^\uFEFF/, "");
  return before[before.indexOf("\n") - 1] === "\r" ? withLf(text).replaceAll("\n", "\r\n") : text;
}
