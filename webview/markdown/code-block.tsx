import { signal } from "@preact/signals";
import { t } from "@vscode/l10n";
import { type ComponentChild, Fragment, h } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useQuery } from "../state/use-query";
import { CopyButton, Preformatted } from "../ui/controls";
import type { Tokenise } from "./highlighter";

const schemeNow = () => (document.body.dataset.vscodeThemeKind?.endsWith("light") ? "light" : "dark");
const scheme = signal<"light" | "dark">(schemeNow());
new MutationObserver(() => {
  scheme.value = schemeNow();
}).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });

/** About how many characters are coloured at a time, so that typing is never held up for long. */
const SLICE = 600;

/** Colours the code from the top while the page is idle. What is not reached yet, or still being written, is plain. */
function useColours(code: string, language: string): ComponentChild[] {
  const [, redraw] = useState({});
  const [restarts, setRestarts] = useState(0);
  const theme = scheme.value;
  const { value: tokenise } = useQuery<Tokenise | undefined>(
    async () => (language ? (await import("./highlighter")).tokeniser(language, theme) : undefined),
    `${language} ${theme} ${restarts}`,
  );
  const done = useMemo(() => ({ text: "", slices: [] as ComponentChild[] }), [tokenise]);
  const current = code.startsWith(done.text);
  useEffect(() => {
    if (!current) setRestarts((count) => count + 1);
  }, [current]);
  useEffect(() => {
    const from = done.text.length;
    const end = Math.max(code.lastIndexOf("\n", from + SLICE), code.indexOf("\n", from));
    if (!tokenise || !current || end < from) return;
    const timer = setTimeout(() => {
      const lines = tokenise(code.slice(from, end));
      const spans = lines.flatMap((line) => [
        ...line.map(({ content, color }) => h("span", { style: { color } }, content)),
        "\n",
      ]);
      done.slices.push(h(Fragment, null, spans));
      done.text = code.slice(0, end + 1);
      redraw({});
    });
    return () => clearTimeout(timer);
  });
  return current ? [...done.slices, code.slice(done.text.length)] : [code];
}

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const content = useColours(code, language);
  return (
    <div class="code-block">
      <div class="code-head">
        <span>{language}</span>
        <CopyButton text={code.replace(/\n$/, "")} label={t("Copy code")} />
      </div>
      <Preformatted>{content}</Preformatted>
    </div>
  );
}
