// Text that means nothing, in the shapes of prose, source code and command output.
import type { Random } from "./random";

const words = (text: string): string[] => text.split(" ");
export const AREAS = words(
  "billing checkout ledger refund invoice shipping catalog search profile gateway export import audit webhook coupon stock pricing payout tenant report",
);
export const PARTS = words(
  "queue cache worker router parser mapper scheduler limiter indexer client store monitor resolver encoder planner poller broker sampler tracker builder",
);
const WORDS = words(
  "the request handler keeps a version field so that two writers cannot overwrite each other while the retry path reads again and compares what it finds before it commits anything to the table",
);

export const times = <Item>(length: number, make: () => Item): Item[] => Array.from({ length }, make);

export function fillerOf(random: Random) {
  const prose = (length: number) => times(length, () => random.pick(WORDS)).join(" ");
  const name = () => random.pick(AREAS) + random.pick(PARTS).replace(/^./, (first) => first.toUpperCase());
  const statement = () =>
    random.pick([
      () => `  const ${name()} = ${name()}(order.items, options.limit ?? ${random.int(1, 500)});`,
      () => `  if (!options.${name()}) return ${name()}(order);`,
      () => `  order = { ...order, ${name()}: await ${name()}(order.id) };`,
      () => `  // ${prose(8)}`,
    ])();
  return {
    prose,
    name,
    statement,
    /** Its first line stands nowhere else. */
    func: (lines: number) => [
      `export async function ${name()}${random.code()}(order, options) {`,
      ...times(lines, statement),
      "}",
    ],
  };
}
