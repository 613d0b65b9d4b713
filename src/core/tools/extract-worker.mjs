// The thread that takes the text out of pages and PDFs. It is JavaScript so that Node can start it from the sources too.
import { parentPort, workerData } from "node:worker_threads";

/** A URL in the sources, and a path in the bundle. */
export const WORKER_FILE = import.meta.url;

export const EXTRACTORS = {
  /** @param {{ html: string, url: string }} page */
  async markdown({ html, url }) {
    const { parse, serialize } = await import("parse5");
    const { parseHTML } = await import("linkedom");
    const { Defuddle } = await import("defuddle/node");
    // linkedom loses the content of a page that leaves out optional tags, such as <body>.
    const { document } = parseHTML(serialize(parse(html)));
    // With `useAsync`, the extractor would call other hosts, which nobody approved.
    const { title, content } = await Defuddle(document, url, { markdown: true, removeImages: true, useAsync: false });
    return (title && content ? `# ${title}\n\n${content}` : content).trim();
  },

  /**
   * The pages from `first` to `last`, or until there are more than `characters`.
   * @param {{ bytes: Uint8Array, first: number, last: number, characters: number }} wanted
   */
  async pdfPages({ bytes, first, last, characters }) {
    const { getDocumentProxy } = await import("unpdf");
    const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    try {
      const texts = [];
      for (let number = first, left = characters; number <= Math.min(last, pdf.numPages) && left >= 0; number++) {
        const { items } = await (await pdf.getPage(number)).getTextContent();
        const text = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
        texts.push(text.trim());
        left -= text.length;
      }
      return { total: pdf.numPages, texts };
    } finally {
      await pdf.loadingTask.destroy();
    }
  },
};

if (workerData?.extracts)
  parentPort?.on("message", (/** @type {{ name: keyof typeof EXTRACTORS, input: never }} */ { name, input }) =>
    EXTRACTORS[name](input).then(
      (output) => parentPort?.postMessage({ output }),
      (error) => parentPort?.postMessage({ failure: String(error?.message ?? error) }),
    ),
  );
