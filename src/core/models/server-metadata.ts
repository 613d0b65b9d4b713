// What a server says about its models. Each kind of server says it in its own place.
import * as z from "zod/mini";
import { EFFORTS } from "../base/settings";
import { replyRoom } from "./catalogue";
import { IMAGE_TYPES, type MediaType } from "./messages";
import { COMMON_IMAGES, type ModelInfo } from "./port";
import { splitModelId } from "./providers";

/** Gives the JSON at a path of the server, or undefined if it has none there. A body makes it a POST. */
export type Probe = (path: string, post?: { body: object; timeout?: number }) => Promise<unknown>;

const OLLAMA_LOAD_MS = 60_000;

const maybe = <Schema extends z.ZodMiniType>(schema: Schema) => z.catch(z.optional(schema), undefined);
const Size = maybe(z.number().check(z.positive()));
const Flag = maybe(z.boolean());
const Support = maybe(z.object({ supported: z.boolean() }));
const PerToken = z.pipe(
  z.coerce.number().check(z.nonnegative()),
  z.transform((dollars) => dollars * 1e6),
);

/** An entry of /v1/models, as Anthropic, llama.cpp, OpenRouter, vLLM or Groq writes it. */
const Listed = z.object({
  id: z.string(),
  display_name: maybe(z.string()),
  lifecycle: maybe(z.string()),
  max_input_tokens: Size,
  meta: maybe(z.object({ n_ctx: Size })),
  context_length: Size,
  context_window: Size,
  max_model_len: Size,
  max_tokens: Size,
  architecture: maybe(z.object({ input_modalities: z.array(z.string()) })),
  pricing: maybe(
    z.object({
      prompt: PerToken,
      completion: PerToken,
      input_cache_read: maybe(PerToken),
      input_cache_write: maybe(PerToken),
    }),
  ),
  capabilities: maybe(
    z.object({
      thinking: maybe(z.object({ types: z.object({ adaptive: Support }) })),
      effort: maybe(z.record(z.string(), Support)),
      image_input: Support,
      pdf_input: Support,
      server_tools: maybe(z.object({ web_search: Support })),
    }),
  ),
});
type Listed = z.infer<typeof Listed>;
const Listing = z.object({ data: z.array(Listed) });
const LlamaProps = z.object({
  default_generation_settings: z.object({ n_ctx: Size }),
  modalities: maybe(z.object({ vision: Flag })),
});
const OllamaRunning = z.object({ models: z.array(z.object({ name: z.string(), context_length: Size })) });
const OllamaShown = z.object({ capabilities: z.array(z.string()) });
const LmStudioModels = z.object({
  models: z.array(
    z.object({
      key: z.string(),
      capabilities: maybe(z.object({ vision: Flag })),
      loaded_instances: z.array(z.object({ id: z.string(), config: z.object({ context_length: Size }) })),
    }),
  ),
});

function sized(known: ModelInfo, contextTokens: number | undefined): ModelInfo {
  if (!contextTokens) return known;
  const room = known.source === "table" ? Math.min(known.maxReplyTokens, contextTokens >> 2) : replyRoom(contextTokens);
  return { ...known, contextTokens, maxReplyTokens: room, source: "server" };
}

function mediaOf(known: ModelInfo, { capabilities, architecture }: Listed): MediaType[] | undefined {
  const modalities = architecture?.input_modalities;
  const images = capabilities?.image_input?.supported ?? modalities?.includes("image");
  if (images === undefined) return known.media;
  const pdfs = capabilities?.pdf_input?.supported ?? (images && known.media?.includes("application/pdf"));
  return [...(images ? IMAGE_TYPES : []), ...(pdfs ? (["application/pdf"] as const) : [])];
}

/** What is known of a model, corrected by its entry in the server's list. */
export function withListed(known: ModelInfo, listed: Listed): ModelInfo {
  const { max_input_tokens, meta, context_length, context_window, max_model_len, pricing } = listed;
  const info = sized(known, max_input_tokens ?? meta?.n_ctx ?? context_length ?? context_window ?? max_model_len);
  const { thinking, effort, server_tools } = listed.capabilities ?? {};
  const price = pricing && {
    input: pricing.prompt,
    output: pricing.completion,
    cacheRead: pricing.input_cache_read,
    cacheWrite: pricing.input_cache_write,
  };
  return {
    ...info,
    name: listed.display_name ?? info.name,
    maxReplyTokens: listed.max_tokens ?? info.maxReplyTokens,
    media: mediaOf(known, listed),
    price: info.price ?? price,
    webSearch: server_tools?.web_search?.supported ?? info.webSearch,
    ...(thinking && { thinking: thinking.types.adaptive?.supported ? "adaptive" : "none" }),
    ...(effort && { efforts: EFFORTS.filter((level) => effort[level]?.supported) }),
  };
}

export const listedIn = (json: unknown): Listed[] =>
  Listing.safeParse(json).data?.data.filter(({ lifecycle }) => lifecycle !== "retired") ?? [];

/** What a server that runs the model itself knows of it. */
type Loaded = { size?: number; vision?: boolean } | undefined;

async function llamaCpp(_: string, probe: Probe): Promise<Loaded> {
  const props = LlamaProps.safeParse(await probe("/props")).data;
  return props && { size: props.default_generation_settings.n_ctx, vision: props.modalities?.vision };
}

/** Ollama settles on a size only as it loads a model, and then truncates silently, so the model is loaded first. */
async function ollama(model: string, probe: Probe): Promise<Loaded> {
  const running = async () => OllamaRunning.safeParse(await probe("/api/ps")).data?.models;
  const isIt = ({ name }: { name: string }) =>
    [model, `${model}:latest`].some((own) => own.toLowerCase() === name.toLowerCase());
  let models = await running();
  if (models && !models.some(isIt)) {
    await probe("/api/generate", { body: { model, stream: false }, timeout: OLLAMA_LOAD_MS });
    models = await running();
  }
  const loaded = models?.find(isIt);
  if (!loaded) return undefined;
  const shown = OllamaShown.safeParse(await probe("/api/show", { body: { model } })).data;
  return { size: loaded.context_length, vision: shown?.capabilities.includes("vision") };
}

async function lmStudio(name: string, probe: Probe): Promise<Loaded> {
  const models = LmStudioModels.safeParse(await probe("/api/v1/models")).data?.models ?? [];
  const isIt = ({ id }: { id: string }) => id === name;
  const model =
    models.find(({ loaded_instances }) => loaded_instances.some(isIt)) ?? models.find(({ key }) => key === name);
  const instance = model?.loaded_instances.find(isIt) ?? model?.loaded_instances[0];
  return model && { size: instance?.config.context_length, vision: model.capabilities?.vision };
}

/** `known`, corrected by the Models API, else by the metadata of the server's kind. */
export async function askModel(known: ModelInfo, probe: Probe, official: boolean): Promise<ModelInfo> {
  const { name } = splitModelId(known.id);
  const retrieved = Listed.safeParse(await probe(`/v1/models/${encodeURIComponent(name)}`)).data;
  const info = retrieved ? withListed(known, retrieved) : known;
  if (info.source === "server" || official) return info;
  const [listing, ...runtimes] = await Promise.all([
    probe("/v1/models"),
    ...[llamaCpp, ollama, lmStudio].map((ask) => ask(name, probe)),
  ]);
  const entry = listedIn(listing).find(({ id }) => id === name);
  const listed = entry ? withListed(info, entry) : info;
  const loaded = runtimes.find(Boolean);
  if (!loaded) return listed;
  const media = loaded.vision === false ? [] : COMMON_IMAGES;
  return { ...sized(listed, loaded.size), media, local: true, price: { input: 0, output: 0 } };
}
