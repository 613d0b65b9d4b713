import { endpointOf } from "../../core";

const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];

export const parsed = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined);

/** One spelling for each server. A bad address stays as it is, for the first request to explain. */
export function addressOf(baseUrl = ""): { url: string; official: boolean } {
  try {
    return endpointOf({ baseUrl, apiKey: "unused" });
  } catch {
    return { url: baseUrl, official: false };
  }
}

/** The setting wins over the environment, whose key was meant for its own endpoint and goes to no other machine. */
export function chooseAddress(setting: string, env: NodeJS.ProcessEnv): { url: string; inheritedKey?: string } {
  const inherited = addressOf(env.ANTHROPIC_BASE_URL).url;
  const { url } = addressOf(setting || inherited);
  const inherits = url === inherited || THIS_MACHINE.includes(parsed(url)?.hostname ?? "");
  return { url, inheritedKey: (inherits && env.ANTHROPIC_API_KEY?.trim()) || undefined };
}
