// What bench/tools.ts times: each tool on a small and a large input, and the same work with no agent around it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { parseHTML } from "linkedom";
import { extractText } from "unpdf";
import { PNG, pdfOf } from "../test/tools/samples";

/** One round of one case. Each has a file of its own, so that no call repeats an earlier one. */
export interface Round {
  root: string;
  path: string;
  /** Where the file is served. */
  url: string;
}

export interface ToolCase {
  name: string;
  extension: string;
  content: string | Buffer;
  tool: string;
  input(round: Round): object;
  /** In a result that is right. */
  gives: string;
  alone(round: Round): unknown;
  editorOnly?: true;
}

const times = <Item>(count: number, item: (n: number) => Item): Item[] =>
  Array.from({ length: count }, (_, n) => item(n));
const source = (lines: number) => times(lines, (n) => `export const value${n} = compute(options, ${n});\n`).join("");
const bytesOf = ({ root, path }: Round) => readFileSync(join(root, path));

const read = (
  name: string,
  extension: string,
  content: string | Buffer,
  gives: string,
  use: (bytes: Buffer) => unknown,
) =>
  ({
    ...{ name, extension, content, gives, tool: "read_file" },
    input: ({ path }) => ({ path }),
    alone: (round) => use(bytesOf(round)),
  }) satisfies ToolCase;

const text = (lines: number) => read(`Read ${lines} lines`, "ts", source(lines), `value${lines - 1} `, String);

function image(kilobytes: number): ToolCase {
  const padding = Buffer.concat([Buffer.from("skIp"), Buffer.alloc(kilobytes * 1000, "pixel")]);
  const [length, check] = [Buffer.alloc(4), Buffer.alloc(4)];
  length.writeUInt32BE(padding.length - 4);
  check.writeUInt32BE(crc32(padding));
  const content = Buffer.concat([PNG.subarray(0, -12), length, padding, check, PNG.subarray(-12)]);
  return read(`Read an image of ${kilobytes} kB`, "png", content, "is an image", (bytes) => bytes.toString("base64"));
}

const pdf = (pages: number) =>
  read(`Read a PDF of ${pages} pages`, "pdf", pdfOf(times(pages, (n) => `Page ${n}`)), "pages", (bytes) =>
    extractText(new Uint8Array(bytes)),
  );

function notebook(count: number): ToolCase {
  const data = { "image/png": "AAAA".repeat(12_000), "text/plain": ["<Figure>"] };
  const cells = times(count, (n) => ({ cell_type: "code", source: [`plot(${n})`], outputs: [{ data }] }));
  const content = JSON.stringify({ cells, nbformat: 4 }, null, 1);
  return read(`Read a notebook of ${count} plots`, "ipynb", content, `plot(${count - 1})`, (bytes) =>
    JSON.parse(String(bytes)),
  );
}

function edit(count: number, lines: number): ToolCase {
  const edits = times(count, (n) => Math.floor((n * lines) / count)).map((at) => ({
    old_text: `value${at} =`,
    new_text: `total${at} =`,
  }));
  return {
    ...{ name: `Make ${count} edits in ${lines} lines`, extension: "ts", content: source(lines), gives: "Edited" },
    tool: "edit_file",
    input: ({ path }) => ({ path, edits }),
    alone(round) {
      const edited = edits.reduce((all, one) => all.replace(one.old_text, one.new_text), String(bytesOf(round)));
      writeFileSync(join(round.root, `${round.path}.copy`), edited, { flush: true });
    },
  };
}

function page(sections: number): ToolCase {
  const prose = "A request is tried <b>three</b> times, and then <a href='/limits'>a limit</a> holds it back. ".repeat(
    10,
  );
  const body = times(sections, (n) => `<h2>Part ${n}</h2><p>${prose}</p><pre><code>retry(${n});</code></pre>`).join("");
  const content = `<html><head><title>Retries</title></head><body><nav>Home</nav><main>${body}</main></body></html>`;
  return {
    ...{
      name: `Fetch a page of ${Math.round(content.length / 1000)} kB`,
      extension: "html",
      content,
      gives: "**three**",
    },
    tool: "web_fetch",
    input: ({ url }) => ({ url }),
    async alone({ url }) {
      const { Defuddle } = await import("defuddle/node");
      const { document } = parseHTML(await (await fetch(url)).text());
      await Defuddle(document, url, { markdown: true, useAsync: false });
    },
  };
}

/** `ask` has VS Code run one of its provider commands at the start of a file's first symbol. */
function language(uses: number, ask: (provider: string, path: string) => Promise<unknown>): ToolCase[] {
  const content = `export const shared = 1;\n${times(uses, (n) => `export const value${n} = shared + ${n};\n`).join("")}`;
  const actions = [
    ["references", "ReferenceProvider", "2:export const value0"],
    ["rename", "DocumentRenameProvider", "Edited"],
  ] as const;
  return actions.map(([action, provider, gives]) => ({
    ...{
      name: `\`code\`, ${action} with ${uses} uses`,
      extension: "ts",
      content,
      gives,
      tool: "code",
      editorOnly: true,
    },
    input: ({ path }) => ({ action, path, symbol: "shared", new_name: "common" }),
    alone: ({ root, path }) => ask(provider, join(root, `${path}.twin.ts`)),
  }));
}

export const toolCases = (ask: Parameters<typeof language>[1]): ToolCase[] => [
  ...[text(50), text(2000), edit(2, 50), edit(50, 20_000), image(10), image(1500)],
  ...[pdf(2), pdf(300), notebook(3), notebook(200), page(3), page(300)],
  ...[...language(5, ask), ...language(2000, ask)],
];
