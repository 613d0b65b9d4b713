import type { FakeApiOptions, FakeModel } from "./options";

const LISTED = ["claude-opus-5-6", "claude-sonnet-5-6"];

/** Undefined for a model that the server does not have. */
export function modelOf(id: string, options: FakeApiOptions): Required<FakeModel> | undefined {
  const own = options.models?.[id];
  if (own === false) return;
  const { name = id, contextTokens = 20_000, maxReplyTokens, thinks = true } = { ...options, ...own };
  return { name, contextTokens, thinks, maxReplyTokens: maxReplyTokens ?? Math.min(128_000, contextTokens >> 1) };
}

function modelJson(id: string, options: FakeApiOptions) {
  const model = modelOf(id, options);
  if (!model) return;
  const thinks = { supported: model.thinks };
  return {
    type: "model",
    id,
    display_name: model.name,
    created_at: "2026-01-01T00:00:00Z",
    max_input_tokens: model.contextTokens,
    max_tokens: model.maxReplyTokens,
    capabilities: {
      image_input: { supported: true },
      thinking: { ...thinks, types: { adaptive: thinks, enabled: { supported: false } } },
      effort: { ...thinks, low: thinks, medium: thinks, high: thinks, xhigh: thinks, max: thinks },
    },
  };
}

/** The JSON at a path other than /v1/messages; undefined for a 404. */
export function metadataAt(path: string, options: FakeApiOptions): unknown {
  if (options.routes && path in options.routes) return options.routes[path];
  if (options.modelsApi === false) return;
  if (path.startsWith("/v1/models/")) return modelJson(decodeURIComponent(path.slice("/v1/models/".length)), options);
  if (path !== "/v1/models") return;
  const ids = new Set([...LISTED, ...Object.keys(options.models ?? {})]);
  return { data: [...ids].flatMap((id) => modelJson(id, options) ?? []), has_more: false };
}
