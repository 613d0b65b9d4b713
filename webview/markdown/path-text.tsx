import type { ComponentChild } from "preact";
import { call } from "../state/host";
import { useQuery } from "../state/use-query";
import { PathLink } from "../ui/controls";
import { candidatesFor, isPath, mayBePath, splitPaths } from "./paths";

/** Links the end of `text`: the longest candidate that is on disk, or else `word` if it reads as a path. */
function EndsInPath({ text, word, candidates }: { text: string; word: string; candidates: string[] }) {
  const sure = isPath(word);
  const { value, loading } = useQuery(
    async () => (sure && candidates.length === 1 ? word : call("existingPath", candidates)),
    text,
  );
  const path = (!loading && value) || (sure && word);
  if (!path) return <>{text}</>;
  return (
    <>
      {text.slice(0, -path.length)}
      <PathLink path={path} />
    </>
  );
}

/** Plain text whose paths open their files. */
export function withPaths(text: string): ComponentChild[] {
  const parts = splitPaths(text);
  return parts.map((part, at) => {
    if (typeof part === "string") return at === parts.length - 1 ? part : null;
    const before = String(parts[at - 1]);
    return (
      <EndsInPath key={at} text={before + part.path} word={part.path} candidates={candidatesFor(before, part.path)} />
    );
  });
}

/** Inline code, which is a link only if all of it is a path. */
export const CodePath = ({ code }: { code: string }) => (
  <code>{mayBePath(code) ? <EndsInPath text={code} word={code} candidates={[code]} /> : code}</code>
);
