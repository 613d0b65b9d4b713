import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { Endpoint } from "./endpoint";
import { httpFetch } from "./http-fetch";

/** A local model can read a long prompt for many minutes before it says anything. */
const LOCAL_PATIENCE_MS = 30 * 60_000;

/** The SDK would add facts about the machine, and headers from the environment that are meant for another server. */
const SENT_HEADERS = /^(accept|anthropic-beta|anthropic-version|authorization|content-type|user-agent)$/;

/** The SDK, set to make one attempt and to take nothing from the environment. */
export const sdkClient = ({ url, apiKey, official }: Endpoint): BaseAnthropic =>
  new BaseAnthropic({
    baseURL: url,
    apiKey,
    defaultHeaders: { Authorization: apiKey ? `Bearer ${apiKey}` : null, "anthropic-beta": null },
    webhookKey: null,
    maxRetries: 0,
    openTelemetry: false,
    logLevel: "off",
    ...(!official && { timeout: LOCAL_PATIENCE_MS, streamIdleTimeout: LOCAL_PATIENCE_MS }),
    fetch(address, init) {
      const headers = [...new Headers(init?.headers)].filter(([name]) => SENT_HEADERS.test(name));
      return httpFetch(String(address), { ...init, headers: Object.fromEntries(headers) });
    },
  });
