/** In tokens a character. Prose comes to about 3.6 characters a token, code to 2.7, and Japanese to 1. */
const ASCII_WEIGHT = new Float32Array(128).map((_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z]/i.test(character)) return 0.26;
  if (/\d/.test(character)) return 0.5;
  return character === " " ? 0.12 : 0.85;
});
const FIRST_WIDE_CHARACTER = 0x0900;

const weightOf = (code: number): number => ASCII_WEIGHT[code] ?? (code < FIRST_WIDE_CHARACTER ? 0.55 : 1);

/** An estimate, which the server's own counts then calibrate. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let at = 0; at < text.length; at++) tokens += weightOf(text.charCodeAt(at));
  return Math.ceil(tokens);
}

/** The longest start of `text` that fits, cut at a character boundary. */
export function headWithin(text: string, tokens: number): string {
  let end = 0;
  for (let left = tokens; end < text.length; end++) {
    left -= weightOf(text.charCodeAt(end));
    if (left < 0) break;
  }
  return text.slice(0, splitsPair(text, end) ? end - 1 : end);
}

/** The longest end of `text` that fits, cut at a character boundary. */
export function tailWithin(text: string, tokens: number): string {
  let start = text.length;
  for (let left = tokens; start > 0; start--) {
    left -= weightOf(text.charCodeAt(start - 1));
    if (left < 0) break;
  }
  return text.slice(splitsPair(text, start) ? start + 1 : start);
}

const splitsPair = (text: string, at: number): boolean => (text.codePointAt(at - 1) ?? 0) > 0xffff;

const IMAGE_PATCH_PIXELS = 28;
const MAX_IMAGE_TOKENS = 4784;

export const imageTokens = (width: number, height: number): number =>
  Math.min(MAX_IMAGE_TOKENS, Math.ceil(width / IMAGE_PATCH_PIXELS) * Math.ceil(height / IMAGE_PATCH_PIXELS));
