// A summary must not put words into the user's mouth: they would read as an order in every later window.
import { t } from "@vscode/l10n";
import { excerpt } from "../base/text";
import { fingerprint, keywords, shareIn } from "./words";

const VERBS =
  "asked|asks|said|says|wrote|told|wants|wanted|wishes|prefers|requested|requests|instructed|ordered|approved|authori[sz]ed|confirmed|agreed|allowed|permitted";
const CLAIM = new RegExp(
  `\\buser(?:['’]s (?:request|words|wish|instructions?)|(?: \\w+){0,2}? (?:${VERBS})|[*_]*:)(.*)|ユーザー[はがのか](.*)`,
  "i",
);
const QUOTATION = /"([^"]{4,})"|“([^”]{4,})”|「([^」]{2,})」/g;
/** What our own request said, which a model may take for the user's wish. */
const OUR_REQUEST = /\b(?:without|no|not|never|avoid)\b[^.]{0,30}\btool(?:s| calls?| use)\b|summary>? tags/i;
/** A paraphrase shares at least this many of its words with what the user wrote. */
const MIN_SHARED = 1 / 3;
const WARNING = " [not found in the user's messages]";

/** Gives a function that marks unsupported claims in a text, drops echoes of our request, and lists both in `flagged`. */
export function attributionCheck(userTexts: string[], flagged: string[]): (text: string) => string {
  const all = userTexts.join("\n");
  let written: { print: string; words: Set<string> } | undefined;

  function supported(claim: string): boolean {
    written ??= { print: fingerprint(all), words: keywords(all) };
    const { print, words } = written;
    const quotations = [...claim.matchAll(QUOTATION)].map((match) => match[0].slice(1, -1));
    if (quotations.length > 0) return quotations.every((quotation) => print.includes(fingerprint(quotation)));
    return shareIn(keywords(claim), words) >= MIN_SHARED;
  }

  function checkSentence(sentence: string): string {
    const match = CLAIM.exec(sentence);
    if (!match) return sentence;
    if (OUR_REQUEST.test(sentence) && !OUR_REQUEST.test(all)) {
      flagged.push(t("Removed, as the user did not say it: {0}", excerpt(sentence, 60)));
      return "";
    }
    if (sentence.includes(WARNING) || supported(match[1] ?? match[2] ?? "")) return sentence;
    flagged.push(t("Not found in the user's messages: {0}", excerpt(sentence, 60)));
    return sentence.replace(/[.。]?\s*$/, (end) => WARNING + end);
  }

  return (text) =>
    text
      .split(/(?<=\n)|(?<=[.!?] )(?=[A-Z])/)
      .map(checkSentence)
      .join("");
}
