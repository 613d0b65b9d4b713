// A worker thread that turns HTML into Markdown. It is JavaScript so that Node can start it from the sources too.
import { parentPort, workerData } from "node:worker_threads";

/** A URL in the sources, and a path in the bundle. */
export const WORKER_FILE = import.meta.url;

/** @param {{ html: string, url: string }} page */
async function extract({ html, url }) {
  const { parse, serialize } = await import("parse5");
  const { parseHTML } = await import("linkedom");
  const { Defuddle } = await import("defuddle/node");
  // linkedom loses the content of a page that leaves out optional tags, such as <body>.
  const { document } = parseHTML(serialize(parse(html)));
  // With `useAsync`, the extractor would call other hosts, which nobody approved.
  const { title, content } = await Defuddle(document, url, { markdown: true, removeImages: true, useAsync: false });
  return (title && content ? `# ${title}\n\n${content}` : content).trim();
}

if (workerData?.pageToExtract) extract(workerData.pageToExtract).then((text) => parentPort?.postMessage(text));
