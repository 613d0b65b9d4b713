// Records the sample chat of a new format: npx tsx test/journal/write-sample.ts
import { cpSync } from "node:fs";
import { FORMAT } from "../../src/core/journal/entries";
import { chatFolder } from "../../src/core/journal/folders";
import { withScratch } from "../stress/scratch";
import { startFakeApi } from "../support/fake-api";
import { recordEveryKind } from "./every-kind";
import { localHost } from "./local-host";

void withScratch(async ({ home, workspace }) => {
  const api = await startFakeApi();
  const id = await recordEveryKind(localHost({ home, workspace, url: api.url }), api).finally(() => api.close());
  const sample = chatFolder("test/journal/samples", `format-${FORMAT}`);
  // A sample is never replaced: it stands for the chats that people already have.
  cpSync(chatFolder(home, id), sample, { recursive: true, force: false, errorOnExist: true });
});
