type Range = readonly [start: number, end: number];
type Preset = typeof import("@secretlint/secretlint-rule-preset-recommend");
type Rule = Preset["rules"][number];
type Context = Parameters<Rule["create"]>[0];
type Source = Parameters<NonNullable<ReturnType<Rule["create"]>["file"]>>[0];

const MASK = "[secret masked]";

/** The preset knows one exact form of Anthropic's keys. Admin keys, OAuth tokens and cut-off keys matter here too. */
const ANTHROPIC_KEY = /sk-ant-[a-z]+\d*-[\w-]{16,}/g;

/** Replaces the keys, tokens and passwords that secretlint's recommended rules recognise. */
export async function maskSecrets(text: string): Promise<string> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  // The rules skip a key that follows a letter, and Japanese puts no space before one.
  const content = text.replace(/[\u0080-\uffff]/g, " ");
  const ranges: Range[] = [...content.matchAll(ANTHROPIC_KEY)].map((key) => [key.index, key.index + key[0].length]);
  // One rule would let the text switch the others off with a comment.
  for (const rule of rules) if (!rule.meta.id.endsWith("filter-comments")) ranges.push(...(await scan(rule, content)));

  let masked = "";
  let at = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= at) masked += text.slice(at, start) + MASK;
    at = Math.max(at, end);
  }
  return masked + text.slice(at);
}

/** Runs a rule without secretlint's engine, whose profiler keeps a record of every run for the life of the process. */
async function scan(rule: Rule, content: string): Promise<Range[]> {
  const ranges: Range[] = [];
  const context: Context = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
    ignore() {},
    report({ message, range }) {
      if (message.messageId === "AWSAccountID") return;
      if (message.messageId !== "AWSSecretAccessKey") return void ranges.push(range);
      // This rule's range starts at the variable's name, and so ends in the middle of the key.
      const key: string = message.data.KEY;
      const start = content.indexOf(key, range[0]);
      ranges.push([start, start + key.length]);
    },
  };
  await rule.create(context, { enableIDScanRule: true }).file?.({ content, ext: "" } as Source);
  return ranges;
}
