import { existsSync } from "node:fs";
import type { Workspace } from "../workspace/workspace";
import type { Prompt } from "./view";

const MENTION = /(?<![\w.@-])@(?:"([^"\n]{1,300})"|([^\s"]{1,300}))/g;
/** Punctuation after a name, or the Japanese that follows one with no space. */
const TRAILING = /(?<=\.\w+)[^!-~].*$|[.,;:!?)\]}'`。、]{1,5}$/;

/** A typed message, with each file or folder of the workspace attached that it names as `@path` or `@"a path"`. */
export function withMentions(prompt: Prompt, workspace: Workspace): Prompt {
  const labelOf = (written: string): string | undefined => {
    try {
      // Pasted text may name anything, so nothing outside is touched or sent.
      const path = written && workspace.contains(written) && workspace.resolve(written);
      const usable = path && workspace.contains(path) && !workspace.ignored(path) && existsSync(path);
      return usable ? workspace.label(path) : undefined;
    } catch {
      return undefined;
    }
  };
  const { attachments = [] } = prompt;
  const attached = new Set(attachments.map((one) => labelOf(one.kind === "path" ? one.path : one.label)));
  const named = [...prompt.text.matchAll(MENTION)].flatMap(
    ([, quoted, bare = ""]) => labelOf(quoted ?? bare) ?? labelOf(bare.replace(TRAILING, "")) ?? [],
  );
  const added = [...new Set(named)]
    .filter((path) => !attached.has(path))
    .map((path) => ({ kind: "path" as const, path }));
  return { ...prompt, attachments: [...attachments, ...added] };
}
