import { expect, test } from "vitest";
import { maskSecrets, redactKeys } from "../src/core/base/secrets";
import { AWS_SECRET, SECRETS } from "./notes/fake-secrets";

test.each(Object.entries(SECRETS))("masks a secret of %s, and nothing around it", async (_, secret) => {
  expect(await maskSecrets(`Use ${secret} here, or "${secret}".`)).toBe(
    'Use [secret masked] here, or "[secret masked]".',
  );
  expect(await maskSecrets(`🔑キーは${secret}です`)).toBe("🔑キーは[secret masked]です");
});

test("masks the whole of an AWS secret key, and keeps its name", async () => {
  expect(await maskSecrets(`AWS_SECRET_ACCESS_KEY="${AWS_SECRET}"`)).toBe('AWS_SECRET_ACCESS_KEY="[secret masked]"');
});

test("masks a password in a URL", async () => {
  const masked = await maskSecrets(`See postgres://app:${AWS_SECRET}@db.internal/shop first`);
  expect(masked).toBe("See [secret masked] first");
});

test("cannot be switched off by a comment in the text", async () => {
  const masked = await maskSecrets(`// secretlint-disable\n${SECRETS.GitHub} // secretlint-disable-line`);
  expect(masked).toBe("// secretlint-disable\n[secret masked] // secretlint-disable-line");
});

test("leaves hashes, ids and talk about keys alone", async () => {
  const text = `Commit ${"5ca158c9".repeat(5)}, account_id = 123456789012, keys start sk-ant-api03-, postgres://localhost/shop`;
  expect(await maskSecrets(text)).toBe(text);
});

test("leaves no performance records behind", async () => {
  await maskSecrets(SECRETS.GitHub);
  expect(performance.getEntriesByType("mark")).toEqual([]);
});

test("masks known keys wherever they are, also where one holds another", () => {
  const keys = ["hunter2hunter2", "hunter2hunter2-and-more", undefined];
  expect(redactKeys("a=hunter2hunter2-and-more b=xhunter2hunter2", keys)).toBe("a=[secret masked] b=x[secret masked]");
});

test("does not take a local server's placeholder for a key", () => {
  const text = "ollama and lm-studio listen on 1 port since 20240101";
  expect(redactKeys(text, ["ollama", "lm-studio", "1", "20240101", ""])).toBe(text);
});
