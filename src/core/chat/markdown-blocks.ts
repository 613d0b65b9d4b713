// Pieces of a Markdown page, none of which can reach into the next.

/** Markdown without these cannot hold HTML, an image, a link definition or a fence. */
const MAY_REACH_OUT = /<|!\[|\]:|```|~~~/;

export const escapeMarkup = (text: string): string => text.replace(/[&<[]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export const quoted = (text: string): string => escapeMarkup(text).replace(/^/gm, "> ");

export const disclosure = (title: string, body: string): string =>
  `<details><summary>${escapeMarkup(title.replace(/\s+/g, " "))}</summary>\n\n${body}\n\n</details>`;

/** With a fence longer than any in the text, so that the text cannot end it. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

/** Gives a function that leaves a message as it is, or makes it plain text if it would act on the page or load something. */
export async function container(): Promise<(message: string) => string> {
  const parser = (await import("markdown-it")).default({ html: true });
  return (message) => {
    if (!MAY_REACH_OUT.test(message)) return message;
    const found: { references?: Record<string, { href: string; title: string }> } = {};
    // The rule at the end is swallowed by whatever the message leaves open.
    const blocks = parser.parse(`${message}\n\n***`, found);
    const tokens = blocks.flatMap((block) => [block, ...(block.children ?? [])]);
    const active = tokens.some(({ type }) => type.startsWith("html_") || type === "image");
    return active || found.references || blocks.at(-1)?.type !== "hr" ? fenced(message) : message;
  };
}
