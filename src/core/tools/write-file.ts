import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { checkSize, withLf } from "../workspace/text-file";
import { applyChange } from "./apply-change";
import { defineTool } from "./tool";
import { toolPath } from "./tool-path";

export const writeFileTool = defineTool({
  name: "write_file",
  description: "Create or overwrite a file.",
  input: z.object({ path: z.string(), content: z.string() }),
  target: ({ path }, workspace) => workspace.label(path),
  async prepare({ path: given, content }, { workspace }) {
    const path = toolPath(workspace, given);
    checkSize(content.length, workspace.label(path));
    const before = await workspace.readText(path);
    if (workspace.unsaved(path))
      throw new PlainError(`${workspace.label(path)} holds the user's unsaved typing. Read it, then use edit_file.`);
    const changed = { path, before, after: before === undefined ? content : inStyleOf(before, content) };
    return {
      access: { kind: "edit", ...changed },
      run: () => applyChange(workspace, changed, before === undefined ? "Created" : "Wrote"),
    };
  },
});

/** The model is shown neither a file's BOM nor its CRLF endings, so both are kept for it. */
function inStyleOf(before: string, content: string): string {
  const text = content.replace(/^\uFEFF/, "");
  return before[before.indexOf("\n") - 1] === "\r" ? withLf(text).replaceAll("\n", "\r\n") : text;
}
