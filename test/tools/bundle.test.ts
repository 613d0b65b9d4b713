import { expect, test } from "vitest";
import { useCli } from "../cli/harness";
import { call, together } from "../support/fake-api";
import { pdfOf } from "./samples";
import { site, typed } from "./site";

const setUp = useCli();

test("the built command line finds the page extractor's thread and the PDF reader", async () => {
  const { url, host } = await site({
    "/": typed("text/html", "<title>Guide</title><p>Some <b>bold</b> words"),
    "/a.pdf": typed("application/pdf", pdfOf(["Printed words"])),
  });
  const steps = [together(call("web_fetch", { url }), call("web_fetch", { url: `${url}/a.pdf` }))];
  const { api, run } = await setUp({ steps });
  expect((await run(["--allow", `fetch:${host}`, "-p", "Fetch them"])).code).toBe(0);
  expect(api.requests.at(-1)?.results).toEqual([
    "# Guide\n\nSome **bold** words",
    expect.stringContaining("Printed words"),
  ]);
});
