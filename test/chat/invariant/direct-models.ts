import { eventReader } from "../../../src/core/models/anthropic/read-events";
import { requestJson } from "../../../src/core/models/anthropic/request-body";
import { ModelError, type ModelPort, type ModelRequest, type Reply } from "../../../src/core/models/port";
import { ReplyDraft } from "../../../src/core/models/reply-draft";
import type { FakeReply } from "../../support/fake-api";
import { readableBy } from "../../support/fake-api/binding";
import { generate } from "../../support/fake-api/generate";
import { flatten } from "../../support/fake-api/prompt";
import { defaultKind } from "../../support/fake-api/record";
import { brokenRule } from "../../support/fake-api/rules";
import type { Body } from "../../support/fake-api/wire";

export const CONTEXTS = { small: 6000, large: 9000 };

const modelOf = (id: string) => ({
  name: id,
  contextTokens: CONTEXTS[id as keyof typeof CONTEXTS],
  maxReplyTokens: 2000,
  thinks: true,
});

/** The fake API's rules on the real request bodies, without HTTP, so that sequences are cheap. */
export class DirectModels implements ModelPort {
  /** Every rule that a request broke. */
  readonly refusals: string[] = [];

  constructor(private readonly script: (kind: string) => Promise<FakeReply> | FakeReply) {}

  list = async () => [];

  describe = async (id: string) => ({
    ...modelOf(id),
    id,
    source: "server" as const,
    thinking: "adaptive" as const,
    efforts: [],
  });

  preview = async (request: ModelRequest) => requestJson(request).toString();

  async send(request: ModelRequest, { signal }: { signal: AbortSignal }): Promise<Reply> {
    const body: Body = JSON.parse(requestJson(request).toString());
    const submission = {
      body,
      prompt: flatten(body, readableBy(body.model)),
      model: modelOf(body.model),
      betas: "",
      binding: true,
    };
    const [counted, limit] = [submission.prompt.tokens, submission.model.contextTokens];
    const fault = brokenRule(submission) ?? (counted > limit ? `prompt is too long: ${counted} > ${limit}` : undefined);
    if (fault) this.refusals.push(fault);

    const kind = defaultKind(body);
    const stopped = Promise.withResolvers<undefined>();
    const hangUp = () => stopped.resolve(undefined);
    signal.addEventListener("abort", hangUp);
    const reply = await Promise.race([stopped.promise, this.script(kind)]);
    signal.removeEventListener("abort", hangUp);
    if (!reply) throw signal.reason;
    if (reply.error) throw new ModelError(reply.error.status === 400 ? "invalid" : "transient", reply.error.message);
    const { content, stop, outputTokens: output } = generate(reply, submission, kind === "step");
    const bill = { model: body.model, input: counted - 1, cacheRead: 0, cacheWrite: 1, output, cost: 0 };
    const draft = new ReplyDraft();
    const read = eventReader(draft, { provider: "anthropic", official: true });
    const events = [
      ...content.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
      { type: "message_delta", delta: { stop_reason: stop } },
      { type: "message_stop" },
    ];
    for (const event of events) read(event as Parameters<typeof read>[0]);
    return { ...draft.reply(), bill };
  }
}
