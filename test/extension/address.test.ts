import { expect, test } from "vitest";
import { lacksKey } from "../../src/core";
import type { Provider } from "../../src/core/models/providers";
import { ConnectionSettings, chooseConnection, urlOf } from "../../src/extension/models/address";

// Only text is compared here: no address is contacted.
const env = {
  ANTHROPIC_API_KEY: "dummy",
  ANTHROPIC_BASE_URL: "https://gateway.invalid/v1/",
  ANTHROPIC_CUSTOM_HEADERS: "X-Key: dummy",
  OPENAI_API_KEY: "dummy-openai",
};

const choose = (settings: object, variables: NodeJS.ProcessEnv = env, provider: Provider = "anthropic") =>
  chooseConnection(provider, ConnectionSettings.parse(settings), variables);

test.each([
  ["", "https://gateway.invalid", true],
  ["https://GATEWAY.invalid/", "https://gateway.invalid", true],
  ["http://localhost:11434/v1", "http://localhost:11434", false],
  ["https://other.invalid", "https://other.invalid", false],
  ["not an address", "not an address", false],
])("with baseUrl %j, the environment's key and headers go only where they were meant to", (baseUrl, url, inherits) => {
  const connection = choose({ baseUrl });
  expect(urlOf(connection)).toBe(url);
  expect([connection.apiKey, connection.headers]).toEqual(inherits ? ["dummy", { "X-Key": "dummy" }] : [undefined, {}]);
});

test("an Anthropic key with no address of its own also serves a relay on this machine", () => {
  const keyAt = (baseUrl: string) => choose({ baseUrl }, { ANTHROPIC_API_KEY: "dummy" }).apiKey;
  expect([keyAt("http://localhost:4000"), keyAt("https://localhost.invalid")]).toEqual(["dummy", undefined]);
});

test("OpenAI's key is not sent to a compatible server", () => {
  expect(choose({}, env, "openai").apiKey).toBe("dummy-openai");
  expect(
    choose({ providers: { openai: { baseUrl: "http://localhost:11434" } } }, env, "openai").apiKey,
  ).toBeUndefined();
});

test("the settings give a workspace, and headers for one address", () => {
  const headers = { "https://a.invalid/v1/": { "X-A": "1" }, "https://b.invalid": { "X-B": "2" } };
  expect(choose({ baseUrl: "https://a.invalid", workspaceId: " w ", headers, providers: 3 }).headers).toEqual({
    "X-A": "1",
    "anthropic-workspace-id": "w",
  });
});

test("only a provider's own endpoint, which is the default, must have a key", () => {
  expect(lacksKey(choose({}, {}))).toBe(true);
  expect(lacksKey(choose({}, {}, "openai"))).toBe(true);
  expect(lacksKey(choose({ baseUrl: "https://other.invalid" }))).toBe(false);
  expect(lacksKey(choose({}, {}, "bedrock"))).toBe(false);
});
