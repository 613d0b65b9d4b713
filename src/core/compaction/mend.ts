import { type Item, is } from "../context/items";
import { blockText } from "../journal/entry-text";
import type { ListedItem } from "./parse-summary";
import { keywords, shareIn } from "./words";

/** Only what the agent itself announced as a decision or a problem counts; guessing would carry noise for ever. */
const ANNOUNCEMENTS: [ListedItem["kind"], RegExp][] = [
  [
    "D",
    /\b(?:Decision|Decided)[*_]*:|\b(?:I|We)(?:['’]ve| have)? (?:decided|chosen|chose|settled on|opted)\b|決定(?:事項)?[:：]/,
  ],
  ["P", /\b(?:Open problem|Unresolved|Known issue)[*_]*:|未解決[:：]/],
];
const LONGEST = 500;
/** A summary may paraphrase, but it has not kept a statement if it lost more of its words than this, or a name. */
const MIN_SHARED = 0.6;

function announcedIn(text: string): ListedItem[] {
  const sentences = text.replace(/```[\s\S]*?```/g, "").split(/(?<=[.!?])\s+|(?<=。)|\n/);
  return sentences.flatMap((sentence) =>
    ANNOUNCEMENTS.flatMap(([kind, marker]) => {
      const at = sentence.search(marker);
      return at < 0 || sentence.endsWith("?")
        ? []
        : [{ kind, text: sentence.slice(at, at + LONGEST).replaceAll("**", "") }];
    }),
  );
}

/** What the agent announced in `covered` that none of the `known` texts holds. */
export function omittedItems(covered: Item[], known: string[]): ListedItem[] {
  const held = known.map(keywords);
  const said = covered
    .filter(is("assistant"))
    .flatMap(({ entry }) => entry.content.filter((block) => block.type === "text"));
  return said
    .flatMap((block) => announcedIn(blockText(block)))
    .filter(({ text }) => {
      const words = keywords(text.replace(/^[^:：]{0,14}[:：]/, ""));
      const names = new Set([...words].filter((word) => /[\d_]/.test(word)));
      const kept = held.some((other) => shareIn(words, other) >= MIN_SHARED && shareIn(names, other) === 1);
      if (!kept) held.push(words);
      return !kept;
    });
}
