import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { BlobRef } from "./entries";

export const blobRefOf = (content: string | Buffer): BlobRef => createHash("sha256").update(content).digest("hex");

/** Long outputs, images and file versions, each stored once under its hash. */
export class Blobs {
  constructor(readonly folder: string) {}

  async put(content: string | Buffer): Promise<BlobRef> {
    const ref = blobRefOf(content);
    if (this.has(ref)) return ref;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.pathOf(ref), content, { mode: 0o600 });
    return ref;
  }

  has(ref: BlobRef): boolean {
    return existsSync(this.pathOf(ref));
  }

  bytes(ref: BlobRef): Buffer {
    return readFileSync(this.pathOf(ref));
  }

  readonly text = (ref: BlobRef): string => this.bytes(ref).toString();

  pathOf(ref: BlobRef): string {
    return join(this.folder, basename(ref));
  }
}
