import * as z from "zod/mini";
import { applyChange } from "./apply-change";
import { replaceText } from "./replace-text";
import { defineTool } from "./tool";
import { missing, toolPath } from "./tool-path";

export const editFileTool = defineTool({
  name: "edit_file",
  description: "Replace an exact old_text, unique unless all is set.",
  input: z.object({ path: z.string(), old_text: z.string(), new_text: z.string(), all: z.optional(z.boolean()) }),
  target: ({ path }, workspace) => workspace.label(path),
  async prepare(input, { workspace }) {
    const path = toolPath(workspace, input.path);
    const propose = async () => {
      const before = await workspace.readText(path);
      if (before === undefined) throw missing(workspace.label(path));
      return { path, before, after: replaceText(before, input.old_text, input.new_text, input.all ?? false) };
    };
    try {
      return {
        access: { kind: "edit", ...(await propose()) },
        // Worked out afresh: the user may have typed in the file while deciding.
        run: async () => applyChange(workspace, await propose(), "Edited"),
      };
    } catch (error) {
      if (workspace.contains(path)) throw error;
      // The error tells what the file holds, and outside the workspace that takes approval.
      return { access: { kind: "read", path }, run: () => Promise.reject(error) };
    }
  },
});
