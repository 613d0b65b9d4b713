import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import { t } from "@vscode/l10n";
import { applyDelta, createDelta } from "fossil-delta";
import { PlainError } from "../../base/errors";

/** What is at a path. A link's bytes are its target. */
export interface Content {
  kind: "file" | "executable" | "link";
  bytes: Buffer;
}

/** Names a content: its kind, a colon and the SHA-256 of its bytes. Undefined stands for no file. */
export type Version = string | undefined;

export const hashOf = (bytes: Buffer | string): string => createHash("sha256").update(bytes).digest("hex");
export const versionOf = (content: Content | undefined): Version =>
  content && `${content.kind}:${hashOf(content.bytes)}`;

const HASH_LENGTH = 64;
const NO_BASE = "-".repeat(HASH_LENGTH);
/** A smaller file takes one disk block either way. */
const MIN_DELTA_BYTES = 8192;
const MAX_DELTA_SHARE = 0.2;

/**
 * The earlier contents of the files that one chat changed. Each is a file that holds its base's hash and then, deflated,
 * the difference from that base. A base is always stored whole, so reading a version takes two files at most.
 */
export class Versions {
  #lastBase?: { hash: string; bytes: Buffer };

  constructor(private readonly folder: string) {}

  /** `similar` is a stored version of the same file. `flush` makes it survive a power cut, which is slow for many. */
  put(content: Content | undefined, { similar, flush }: { similar?: Version; flush?: boolean } = {}): Version {
    const version = versionOf(content);
    if (!content || !version || this.has(version)) return version;
    const { bytes } = content;
    const base = similar && bytes.length >= MIN_DELTA_BYTES ? this.#baseOf(similar) : undefined;
    const delta = base && createDelta<Uint8Array>(base.bytes, bytes);
    const [head, body] = delta && delta.length < bytes.length * MAX_DELTA_SHARE ? [base.hash, delta] : [NO_BASE, bytes];
    const stored = Buffer.concat([Buffer.from(head), deflateRawSync(body, { level: constants.Z_BEST_SPEED })]);
    const draft = join(this.folder, "draft");
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(draft, stored, { mode: 0o600, flush });
    renameSync(draft, this.#pathOf(version));
    return version;
  }

  has(version: string): boolean {
    return existsSync(this.#pathOf(version));
  }

  /** `label` names the file in the error, should the stored copy be missing or damaged. */
  get(version: Version, label: string): Content | undefined {
    if (version === undefined) return undefined;
    const bytes = this.#bytesOf(version);
    const content = bytes && { kind: version.split(":")[0] as Content["kind"], bytes };
    if (versionOf(content) !== version) throw damagedCopy(label);
    return content;
  }

  #bytesOf(version: string): Buffer | undefined {
    try {
      const stored = readFileSync(this.#pathOf(version));
      const body = inflateRawSync(stored.subarray(HASH_LENGTH));
      if (stored.toString("latin1", 0, HASH_LENGTH) === NO_BASE) return body;
      const base = this.#baseOf(version);
      return base && Buffer.from(applyDelta<Uint8Array>(base.bytes, body));
    } catch {
      return undefined;
    }
  }

  /** The whole version that `version` is, or is a difference from. */
  #baseOf(version: string): { hash: string; bytes: Buffer } | undefined {
    try {
      const head = readFileSync(this.#pathOf(version)).toString("latin1", 0, HASH_LENGTH);
      const hash = head === NO_BASE ? version.slice(-HASH_LENGTH) : head;
      if (this.#lastBase?.hash !== hash)
        this.#lastBase = { hash, bytes: inflateRawSync(readFileSync(this.#pathOf(hash)).subarray(HASH_LENGTH)) };
      return this.#lastBase;
    } catch {
      return undefined;
    }
  }

  #pathOf(version: string): string {
    return join(this.folder, version.slice(-HASH_LENGTH).replace(/\W/g, "_"));
  }
}

export const damagedCopy = (label: string): PlainError =>
  new PlainError(t("The saved copy of {0} is missing or damaged, so no file was restored.", label));
