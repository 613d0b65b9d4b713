import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import { numbered, toolsIn } from "./harness";
import { pdfOf } from "./samples";
import { movedTo, type Page, site, typed } from "./site";

const ARTICLE = `<!doctype html><html><head><title>Retries</title><script>track()</script></head><body>
<nav><a href="/">Home</a><a href="/pricing">Pricing</a></nav>
<main><h1>Retries</h1><p>A request is tried <b>three</b> times. See <a href="/limits">the limits</a> for more.</p>
<h2>Example</h2><pre><code class="language-js">retry({ times: 3 });</code></pre>
<table><tr><th>Option</th><th>Default</th></tr><tr><td>times</td><td>3</td></tr></table></main>
<footer>All rights reserved</footer></body></html>`;

test("a page comes as the Markdown of its main content", async () => {
  const { url } = await site({ "/": typed("text/html", ARTICLE) });
  const text = await toolsIn().text("web_fetch", { url });
  for (const part of [
    "# Retries",
    "**three**",
    `[the limits](${url}/limits)`,
    "```js\nretry({ times: 3 });",
    "| times | 3 |",
  ])
    expect(text).toContain(part);
  expect(text).not.toMatch(/Pricing|track|rights reserved/);
});

test.each<[string, Page, string]>([
  ["JSON", typed("application/json", '{"a":"<b>"}'), '{"a":"<b>"}'],
  ["HTML with no body tag", typed("text/html", "<title>T</title><p>Bare words"), "Bare words"],
  ["a charset in the header", typed("text/plain; charset=iso-8859-1", Buffer.from("café", "latin1")), "café"],
  ["a charset in the page", typed("text/html", Buffer.from('<meta charset="sjis"><p>\x95\x5c', "latin1")), "表"],
  ["gzip", typed("text/plain", gzipSync("packed"), { "content-encoding": "gzip" }), "packed"],
  ["a PDF", typed("application/pdf", pdfOf(["Printed words"])), "Printed words"],
])("%s is read", async (_, page, expected) => {
  const { url } = await site({ "/": page });
  expect(await toolsIn().text("web_fetch", { url })).toContain(expected);
});

test("of a long page the start is sent, and all is kept", async () => {
  const body = numbered(20_000, (n) => `line ${n}`);
  const { url } = await site({ "/": typed("text/plain", body) });
  const { text, lean = "" } = await toolsIn().call("web_fetch", { url });
  expect(text).toBe(body);
  expect(estimateTokens(lean)).toBeLessThanOrEqual(6000);
});

test("errors, loops, binary and endless answers, and other kinds of address are refused with the cause", async () => {
  const endless: Page = (response) => {
    const write = () => response.write(Buffer.alloc(2 ** 20, "x"));
    response.on("drain", write);
    write();
  };
  const { url, host } = await site({
    "/loop": movedTo("/loop"),
    "/file": movedTo("file:///notes.txt"),
    "/zip": typed("application/zip", "PK\0\0"),
    "/endless": endless,
    "/cut": (response) => response.destroy(),
  });
  const { call } = toolsIn();
  const fetch = (url: string) => call("web_fetch", { url });
  expect(await fetch(`${url}/absent`)).toEqual({ text: "[HTTP 404]\nNo such page", failed: true });
  await expect(fetch(`${url}/loop`)).rejects.toThrow("more than 10 times");
  await expect(fetch(`${url}/file`)).rejects.toThrow("http:// or https://");
  await expect(fetch(`${url}/zip`)).rejects.toThrow("is binary");
  await expect(fetch(`${url}/endless`)).rejects.toThrow("over the limit of 10 MB");
  await expect(fetch(`${url}/cut`)).rejects.toThrow("could not be fetched");
  await expect(fetch(`http://me:word@${host}/`)).rejects.toThrow("user name");
});

test("Stop ends a fetch that the server leaves hanging", async () => {
  const stop = new AbortController();
  const { url } = await site({ "/": (response) => response.write("start", () => stop.abort()) });
  await expect(toolsIn().call("web_fetch", { url }, { signal: stop.signal })).rejects.toThrow(/abort/i);
});
