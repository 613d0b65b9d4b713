// A chat may have been held with any provider so far. This makes its history one that the present provider takes.
import { createHash } from "node:crypto";
import { t } from "@vscode/l10n";
import type { MediaBlock, RequestBlock, RequestMessage } from "./messages";
import { accepts, type ModelRequest, type SendOptions } from "./port";

interface Rules {
  /** Whose reasoning is sent back. */
  reasoning?: string;
  callIds: RegExp;
}

const leftOut = ({ mediaType }: MediaBlock): string => `[Left out: this model does not take ${mediaType}.]`;

/** The same id always gets the same replacement, which keeps the cache. Nine letters and digits suit every server. */
const replacementId = (id: string): string =>
  createHash("sha256").update(id).digest("base64").replace(/[+/]/g, "").slice(0, 9);

/** A block that needs no change stays the same object. */
export function fitRequest(request: ModelRequest, rules: Rules, onNotice?: SendOptions["onNotice"]): ModelRequest {
  const { model, cache } = request;
  const refused = new Set<string>();
  const refuses = ({ mediaType }: MediaBlock) => !accepts(model, mediaType) && refused.add(mediaType);
  const idOf = (id: string) => (rules.callIds.test(id) ? id : replacementId(id));

  function fitBlock(block: RequestBlock): RequestBlock | undefined {
    switch (block.type) {
      case "reasoning":
        return block.provider === rules.reasoning ? block : undefined;
      case "media":
        return refuses(block) ? { type: "text", text: leftOut(block) } : block;
      case "tool_use":
        return idOf(block.id) === block.id ? block : { ...block, id: idOf(block.id) };
      case "tool_result": {
        const [callId, dropped] = [idOf(block.callId), block.media?.filter(refuses) ?? []];
        if (callId === block.callId && dropped.length === 0) return block;
        const media = block.media?.filter((one) => !dropped.includes(one));
        return { ...block, callId, media, text: [block.text, ...dropped.map(leftOut)].join("\n") };
      }
      default:
        return block;
    }
  }

  const marks: RequestBlock[] = [];
  const messages: RequestMessage[] = [];
  for (const { role, content: given } of request.messages) {
    const content = given.flatMap((block) => {
      const fitted = fitBlock(block);
      if (fitted && cache?.at.includes(block)) marks.push(fitted);
      return fitted ?? [];
    });
    if (content.every(({ type }) => type === "reasoning")) continue;
    const last = messages.at(-1);
    if (last?.role === role) last.content.push(...content);
    else messages.push({ role, content });
  }
  for (const type of refused) onNotice?.(t("{0} does not take {1} files, so they are left out.", model.name, type));
  return { ...request, messages, cache: cache && { ...cache, at: marks } };
}

export const hasMedia = ({ messages }: ModelRequest): boolean =>
  messages.some(({ content }) =>
    content.some((block) => block.type === "media" || (block.type === "tool_result" && block.media?.length)),
  );
