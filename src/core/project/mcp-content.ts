import { isDeepStrictEqual } from "node:util";
import type { CallToolResult, ContentBlock, ResourceContents } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../base/errors";
import { parseJson } from "../base/json";
import { readImage } from "../tools/read-media";
import type { CallContext, ToolOutput } from "../tools/tool";

/** A tool's result as the model gets it. */
export async function outputOf(
  { content, structuredContent, isError }: CallToolResult,
  context: CallContext,
): Promise<ToolOutput> {
  const texts: string[] = [];
  const media: NonNullable<ToolOutput["media"]> = [];
  for (const block of content) {
    const base64 = imageIn(block);
    if (base64 === undefined) {
      texts.push(textOf(block));
      continue;
    }
    const label = `Attachment ${content.indexOf(block) + 1}`;
    try {
      const image = await readImage(label, Buffer.from(base64, "base64"), context);
      media.push(...(image.media ?? []));
      texts.push(`[${image.text}]`);
    } catch (error) {
      texts.push(`[Not shown: ${messageOf(error)}]`);
    }
  }
  if (structuredContent && !repeats(texts, structuredContent)) texts.push(JSON.stringify(structuredContent));
  return { text: texts.join("\n") || "(no output)", failed: isError === true, ...(media.length > 0 && { media }) };
}

function imageIn(block: ContentBlock): string | undefined {
  if (block.type === "image") return block.data;
  const resource = block.type === "resource" && block.resource;
  return resource && "blob" in resource && resource.mimeType?.startsWith("image/") ? resource.blob : undefined;
}

/** Servers are told to repeat structured content as text, and some wrap a plain result in one field. */
function repeats(texts: string[], structured: object): boolean {
  const values = Object.values(structured);
  const forms = values.length === 1 ? [structured, values[0]] : [structured];
  return texts.some((text) => forms.some((form) => form === text || isDeepStrictEqual(form, parseJson(text))));
}

export function textOf(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return `[resource ${block.name}: ${block.uri}]`;
  return block.type === "resource" ? resourceText(block.resource) : `[${block.mimeType} ${block.type}, not shown]`;
}

export const resourceText = (resource: ResourceContents & { text?: string }): string =>
  resource.text ?? `[binary resource ${resource.uri}, not shown]`;
