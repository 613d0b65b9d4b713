import { createHash } from "node:crypto";

/** Tells whether a file still holds the text that the model saw. */
export const versionOf = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, 12);
