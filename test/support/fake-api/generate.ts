import { randomBytes } from "node:crypto";
import { sign } from "./binding";
import { countTokens, textOf } from "./prompt";
import type { FakeReply, ScriptedBlock } from "./replies";
import type { Submission } from "./rules";
import { isThinking } from "./wire";

export interface Generated {
  content: ScriptedBlock[];
  stop: string;
  outputTokens: number;
}

const tokensOf = (content: ScriptedBlock[]): number =>
  content.reduce((sum, block) => sum + countTokens(textOf(block)), 0);

function cutTo(most: number, content: ScriptedBlock[]): ScriptedBlock[] {
  const [first, ...rest] = content;
  if (!first || most <= 0) return [];
  const tokens = tokensOf([first]);
  if (tokens <= most) return [first, ...cutTo(most - tokens, rest)];
  const head = (text: string) => text.slice(0, Math.floor((text.length * most) / tokens)).toWellFormed();
  if (first.type === "tool_use") return [{ ...first, input: {}, json: head(JSON.stringify(first.input)) }];
  return [{ ...first, [first.type]: head(textOf(first)) }];
}

/** What a scripted reply comes to under the request's limits: cut to fit, with call ids and signatures. */
export function generate(reply: FakeReply, { body, prompt, model, binding }: Submission, isStep: boolean): Generated {
  let content = reply.content.map((block) =>
    block.type === "tool_use" ? { ...block, id: block.id ?? `toolu_${randomBytes(9).toString("hex")}` } : block,
  );
  if (isStep && binding && model.thinks && content.length > 0 && !content.some(isThinking))
    content.unshift({ type: "thinking", thinking: "" });
  let stop = reply.stop ?? (content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn");
  const most = Math.min(body.max_tokens, model.contextTokens - prompt.tokens);
  if (tokensOf(content) > most) {
    content = cutTo(most, content);
    stop = most < body.max_tokens ? "model_context_window_exceeded" : "max_tokens";
  }
  const outputTokens = tokensOf(content);
  if (!body.compaction) return { content: sign(body.model, prompt, content), stop, outputTokens };

  // A server compaction that fails is a 200 with no content, and is still billed.
  const text = content.map((block) => block.text?.replace(/<\/?summary>/g, "") ?? "").join("");
  if (stop !== "end_turn" || !text.trim()) return { content: [], stop, outputTokens };
  const block = { type: "compaction", content: text.trim(), signature: prompt.binding };
  return { content: [block], stop: "compaction", outputTokens };
}
