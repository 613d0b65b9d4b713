import { t } from "@vscode/l10n";
import type { ImageType, PromptAttachment } from "../../src/core/view";
import { attach } from "../state/draft";
import { call } from "../state/host";

export const IMAGE_TYPES: ImageType[] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** What every server takes. llama.cpp refuses WebP. */
const SENT_TYPES = ["image/png", "image/jpeg"];

/** The API refuses larger images once a request holds many, and any of over 5 MB in base64. */
const MAX_EDGE = 2000;
const MAX_SENT_BYTES = 3_500_000;
const MAX_FILE_MEGABYTES = 50;

async function readImage(file: File): Promise<PromptAttachment> {
  const { name } = file;
  if (!IMAGE_TYPES.includes(file.type as ImageType))
    throw new Error(t("{0} is not a PNG, JPEG, GIF or WebP image. To attach another file, type @ and its name.", name));
  if (file.size > MAX_FILE_MEGABYTES * 1e6) throw new Error(t("{0} is larger than {1} MB.", name, MAX_FILE_MEGABYTES));
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(t("{0} could not be read as an image.", name));
  });
  const scale = Math.min(1, MAX_EDGE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  let blob: Blob = file;
  if (scale < 1 || file.size > MAX_SENT_BYTES || !SENT_TYPES.includes(file.type)) {
    const canvas = new OffscreenCanvas(width, height);
    canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
    blob = await canvas.convertToBlob({ type: "image/png" });
    if (blob.size > MAX_SENT_BYTES) blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
  }
  bitmap.close();
  return { kind: "image", label: name, mediaType: blob.type as ImageType, base64: await base64Of(blob), width, height };
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export function attachImages(files: Iterable<File>): void {
  for (const file of files) attach(readImage(file).then((image) => call("price", image)));
}
