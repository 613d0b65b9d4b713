/** What a terminal would act on or reorder: control characters but newline and tab, and bidirectional overrides. */
const ACTIVE = /[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/gu;

const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Shows such characters instead of dropping them, so that an approval hides no part of a command. JSON stays JSON. */
export const inert = (text: string): string => text.replaceAll("\r\n", "\n").replace(ACTIVE, escaped);
