import type { IncomingHttpHeaders } from "node:http";
import type { FakeRequest, RequestKind } from "./options";
import { type Prompt, textOf } from "./prompt";
import { type Body, blocksOf, lastUserText } from "./wire";

export function defaultKind(body: Body): RequestKind {
  if (body.max_tokens === 0) return "warm";
  const final = blocksOf(body.messages.at(-1)?.content).at(-1);
  return body.compaction || final?.text?.includes("<summary>") ? "summary" : "step";
}

/** The record of a request, and `forget`, which frees all that grows with its size. */
export function recordOf(
  body: Body,
  { items, tokens }: Prompt,
  facts: { kind: RequestKind; headers: IncomingHttpHeaders; bytes: number; startedAt: number },
): { request: FakeRequest; forget(): void } {
  let text: string | undefined;
  const latest = body.messages.slice(body.messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const request: FakeRequest = {
    ...facts,
    body,
    tokens,
    lastText: lastUserText(body),
    results: latest
      .flatMap(({ content }) => blocksOf(content))
      .filter(({ type }) => type === "tool_result")
      .map(textOf),
    get text() {
      text ??= items.map(({ block }) => textOf(block)).join("\n");
      return text;
    },
  };
  const forget = () => {
    [items, text] = [[], undefined];
    const { model, max_tokens } = request.body;
    Object.assign(request, { body: { model, max_tokens, messages: [] }, headers: {}, lastText: "", results: [] });
  };
  return { request, forget };
}
