// Ways to fill a test chat's context.
import { expect } from "vitest";
import type { TestChat } from "./chat";
import { call, type FakeReply, type FakeRequest, say, together } from "./fake-api";

const LINE_TOKENS = 12;

/** About `tokens` of text, in lines that all name `topic` and that cannot be condensed like a log. */
export const prose = (topic: string, tokens: number): string =>
  Array.from(
    { length: Math.ceil(tokens / LINE_TOKENS) },
    (_, n) => `The ${topic} part holds line ${n} of some plain text.`,
  ).join("\n");

let stepsMade = 0;

/** Steps that fill the context with the model's own words, which only a summary can reduce. */
export const talk = (steps: number, tokens = 500): FakeReply[] =>
  Array.from({ length: steps }, () => {
    const topic = `talk${++stepsMade}`;
    return together(say(prose(topic, tokens)), call("list_files", { glob: `${topic}*` }));
  });

export const read = (path: string): FakeReply => call("read_file", { path });

/** Files f0.txt, f1.txt... of about `tokens` each. */
export const bulkFiles = (count: number, tokens = 1500): Record<string, string> =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}.txt`, prose(`file${n}`, tokens)]));

export const readAll = (count: number, from = 0): FakeReply[] =>
  Array.from({ length: count }, (_, n) => read(`f${from + n}.txt`));

/** Does enough work to be worth compacting, then compacts, with `reply` as the summary if it is given. */
export async function workAndCompact(test: TestChat, reply?: FakeReply, prompt = "Keep going."): Promise<void> {
  await test.turn(prompt, ...talk(6));
  if (reply) test.api.summaries.push(reply);
  expect(await test.turn("/compact")).toEqual({ kind: "done" });
}

export const occurrences = (text: string, part: string): number => text.split(part).length - 1;

/** A request's blocks in order, without their cache marks. */
export const blocksIn = ({ body }: FakeRequest): string[] =>
  body.messages.flatMap(({ role, content }) =>
    (typeof content === "string" ? [{ text: content }] : content).map((block) =>
      JSON.stringify({ role, ...block, cache_control: undefined }),
    ),
  );

export const extendsRequest = (later: FakeRequest, earlier: FakeRequest): boolean => {
  const blocks = blocksIn(later);
  return blocksIn(earlier).every((block, at) => block === blocks[at]);
};
