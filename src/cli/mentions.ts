import { existsSync } from "node:fs";
import type { Prompt, Workspace } from "../core";

const MENTION = /(?<![\w.@-])@(?:"([^"\n]+)"|([^\s"]+))/g;
const CLOSING_PUNCTUATION = /[.,;:!?)\]}'`。、]{1,5}$/;

/** A typed message, with each file or folder attached that it names as `@path` or `@"a path"`. */
export function withMentions(prompt: Prompt, workspace: Workspace): Prompt {
  const exists = (path: string) => {
    try {
      return path !== "" && !workspace.ignored(path) && existsSync(workspace.resolve(path));
    } catch {
      return false;
    }
  };
  const paths = [...prompt.text.matchAll(MENTION)].flatMap(
    ([, quoted, bare = ""]) => (quoted ? [quoted] : [bare, bare.replace(CLOSING_PUNCTUATION, "")]).find(exists) ?? [],
  );
  const attached = [...new Set(paths)].map((path) => ({ kind: "path" as const, path }));
  return { ...prompt, attachments: [...(prompt.attachments ?? []), ...attached] };
}
