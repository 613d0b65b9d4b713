import * as z from "zod/mini";
import { EFFORTS } from "../base/settings";
import { tableModel } from "./model-table";
import type { ModelInfo } from "./port";

/** Gives the JSON at a path of the server, or undefined if it has none there. A body makes it a POST. */
export type Ask = (path: string, post?: { body: object; timeout: number }) => Promise<unknown>;

const OLLAMA_LOAD_MS = 60_000;

const maybe = <Schema extends z.ZodMiniType>(schema: Schema) => z.catch(z.optional(schema), undefined);
const Size = maybe(z.number().check(z.positive()));
const Support = maybe(z.object({ supported: z.boolean() }));

/** An entry of /v1/models, with the size as Anthropic, llama.cpp, OpenRouter or vLLM names it. */
const Listed = z.object({
  id: z.string(),
  display_name: maybe(z.string()),
  lifecycle: maybe(z.string()),
  max_input_tokens: Size,
  meta: maybe(z.object({ n_ctx: Size })),
  context_length: Size,
  max_model_len: Size,
  max_tokens: Size,
  capabilities: maybe(
    z.object({
      thinking: maybe(z.object({ types: z.object({ adaptive: Support }) })),
      effort: maybe(z.record(z.string(), Support)),
    }),
  ),
});
const Listing = z.object({ data: z.array(Listed) });
const LlamaProps = z.object({ default_generation_settings: z.object({ n_ctx: Size }) });
const OllamaRunning = z.object({ models: z.array(z.object({ name: z.string(), context_length: Size })) });
const LmStudioInstance = z.object({ id: z.string(), config: z.object({ context_length: Size }) });
const LmStudioModels = z.object({
  models: z.array(z.object({ key: z.string(), loaded_instances: z.array(LmStudioInstance) })),
});

function sized(id: string, contextTokens: number | undefined): ModelInfo {
  const known = tableModel(id);
  if (!contextTokens) return known;
  const maxReplyTokens = Math.min(known.source === "table" ? known.maxReplyTokens : 32_000, contextTokens >> 2);
  return { ...known, contextTokens, maxReplyTokens, source: "server" };
}

function fromListed(id: string, listed: z.infer<typeof Listed>): ModelInfo {
  const info = sized(
    id,
    listed.max_input_tokens ?? listed.meta?.n_ctx ?? listed.context_length ?? listed.max_model_len,
  );
  const { thinking, effort } = listed.capabilities ?? {};
  return {
    ...info,
    name: listed.display_name ?? info.name,
    maxReplyTokens: listed.max_tokens ?? info.maxReplyTokens,
    ...(thinking && { thinking: thinking.types.adaptive?.supported ? "adaptive" : "none" }),
    ...(effort && { efforts: EFFORTS.filter((level) => effort[level]?.supported) }),
  };
}

export function listedModels(json: unknown): ModelInfo[] {
  const listed = Listing.safeParse(json).data?.data ?? [];
  return listed.filter(({ lifecycle }) => lifecycle !== "retired").map((entry) => fromListed(entry.id, entry));
}

/** Ollama settles on a size only as it loads a model, and then truncates silently, so the model is loaded first. */
async function ollamaSize(id: string, ask: Ask): Promise<number | undefined> {
  const running = async () => OllamaRunning.safeParse(await ask("/api/ps")).data?.models;
  const isIt = ({ name }: { name: string }) =>
    [id, `${id}:latest`].some((own) => own.toLowerCase() === name.toLowerCase());
  let models = await running();
  if (models && !models.some(isIt)) {
    await ask("/api/generate", { body: { model: id, stream: false }, timeout: OLLAMA_LOAD_MS });
    models = await running();
  }
  return models?.find(isIt)?.context_length;
}

async function lmStudioSize(id: string, ask: Ask): Promise<number | undefined> {
  const models = LmStudioModels.safeParse(await ask("/api/v1/models")).data?.models ?? [];
  const instance =
    models.flatMap((model) => model.loaded_instances).find((loaded) => loaded.id === id) ??
    models.find(({ key }) => key === id)?.loaded_instances[0];
  return instance?.config.context_length;
}

/** A model's limits from the Models API, else from the metadata of the server's kind, else from the table. */
export async function askModel(id: string, ask: Ask, official: boolean): Promise<ModelInfo> {
  const retrieved = Listed.safeParse(await ask(`/v1/models/${encodeURIComponent(id)}`)).data;
  const info = retrieved ? fromListed(id, retrieved) : tableModel(id);
  if (info.source === "server" || official) return info;
  const [listing, ...sizes] = await Promise.all([
    ask("/v1/models"),
    ask("/props").then((json) => LlamaProps.safeParse(json).data?.default_generation_settings.n_ctx),
    ollamaSize(id, ask),
    lmStudioSize(id, ask),
  ]);
  const size = sizes.find(Boolean);
  return size ? sized(id, size) : (listedModels(listing).find((listed) => listed.id === id) ?? info);
}
