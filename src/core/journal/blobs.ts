import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { replaceFile } from "../workspace/replace-file";
import type { BlobRef } from "./entries";
import { notSaved } from "./not-saved";

export const blobRefOf = (content: string | Buffer): BlobRef => createHash("sha256").update(content).digest("hex");

/** Long outputs, images and file versions, each stored once under its hash. */
export class Blobs {
  constructor(readonly folder: string) {}

  put(content: string | Buffer): BlobRef {
    const ref = blobRefOf(content);
    if (this.has(ref)) return ref;
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      replaceFile(this.pathOf(ref), content, 0o600);
    } catch (error) {
      throw notSaved(this.folder, error);
    }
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
