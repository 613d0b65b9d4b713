import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { chartOf } from "./chart";
import type { Results } from "./results";
import { chartedTasks, chartName, markdownOf } from "./tables";

const PAGE = "docs/benchmarks.md";
const BETWEEN_MARKERS = /(?<=<!-- results -->).*(?=<!-- \/results -->)/s;

/** Rewrites the page between its markers, and the charts that it shows. */
export function writeDocument(results: Results): void {
  const page = readFileSync(PAGE, "utf8");
  if (!BETWEEN_MARKERS.test(page))
    throw new Error(`${PAGE} has lost its markers, <!-- results --> and <!-- /results -->.`);
  writeFileSync(
    PAGE,
    page.replace(BETWEEN_MARKERS, () => `\n\n${markdownOf(results)}\n\n`),
  );
  mkdirSync("docs/images", { recursive: true });
  for (const [part, task] of chartedTasks(results))
    writeFileSync(`docs/images/${chartName(part)}`, chartOf(task.results));
}
