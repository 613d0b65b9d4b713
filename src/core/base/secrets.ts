import type { lintSource } from "@secretlint/core";

type Range = readonly [start: number, end: number];
type Finding = Awaited<ReturnType<typeof lintSource>>["messages"][number];

/** Stands in for every secret that is taken out of a text. */
export const SECRET_MASK = "[secret masked]";

/** gitignore patterns of the files that no tool reads, before the user's own. */
export const SECRET_FILES = `.env .env.* *.env .envrc .dev.vars .netrc _netrc .git-credentials .pgpass .pypirc
  *.pem *.key *.p12 id_rsa id_ecdsa id_ed25519
  !.env.example !.env.sample !.env.template !example.env !sample.env !template.env`.split(/\s+/);

/** The preset knows one exact form of Anthropic's keys. Admin keys, OAuth tokens and cut-off keys matter here too. */
const ANTHROPIC_KEY = /sk-ant-[a-z]+\d*-[\w-]{16,}/g;

/** Every form that the rules know has one of these. Most output has none, and is spared loading and running them. */
const MAY_HOLD_SECRET = /[\w-]{20}|:\/\/|secret|private key|xox|xapp/i;

/** Servers that need no key are given words such as "ollama" or "lm-studio". Masking those would garble text. */
const isPlaceholder = (key: string): boolean => key.length < (/\d/.test(key) && /\D/.test(key) ? 8 : 16);

/** Masks values that are known to be secret. To test whether a text holds one, compare the result with it. */
export function redactKeys(text: string, keys: Iterable<string | undefined>): string {
  const ranges: Range[] = [];
  for (const key of keys) {
    if (!key || isPlaceholder(key)) continue;
    for (let at = text.indexOf(key); at >= 0; at = text.indexOf(key, at + key.length))
      ranges.push([at, at + key.length]);
  }
  return mask(text, ranges);
}

/** Masks the keys, tokens and passwords that secretlint's recommended rules recognise by their form. */
export async function maskSecrets(text: string): Promise<string> {
  if (!MAY_HOLD_SECRET.test(text)) return text;
  // The rules skip a key that follows a letter, and Japanese puts no space before one.
  const content = text.replace(/[\u0080-\uffff]/g, " ");
  const anthropic = [...content.matchAll(ANTHROPIC_KEY)].map((key): Range => [key.index, key.index + key[0].length]);
  return mask(text, [...anthropic, ...(await lint(content)).map((finding) => rangeOf(finding, content))]);
}

async function lint(content: string): Promise<Finding[]> {
  const [{ lintSource }, { rules }] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // One rule would let the text switch the others off with a comment.
  const scanners = rules.filter((rule) => !rule.meta.id.endsWith("filter-comments"));
  const settings = { options: { enableIDScanRule: true }, allowMessageIds: ["AWSAccountID"] };
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: {
      noPhysicFilePath: true,
      config: { rules: scanners.map((rule) => ({ id: rule.meta.id, rule, ...settings })) },
    },
  });
  return messages;
}

function rangeOf({ messageId, range, data }: Finding, content: string): Range {
  if (messageId !== "AWSSecretAccessKey") return range;
  // This rule's range starts at the variable's name, and so ends in the middle of the key.
  const key = (data as { KEY: string }).KEY;
  const start = content.indexOf(key, range[0]);
  return [start, start + key.length];
}

function mask(text: string, ranges: Range[]): string {
  let masked = "";
  let at = 0;
  for (const [start, end] of ranges.sort((a, b) => a[0] - b[0])) {
    if (start >= at) masked += text.slice(at, start) + SECRET_MASK;
    at = Math.max(at, end);
  }
  return masked + text.slice(at);
}

/** Chats of format 1 hold an older mask for the API key, which a model could copy from them. */
export const countMasks = (text: string): number => text.split(SECRET_MASK).length + text.split("[API key]").length - 2;
