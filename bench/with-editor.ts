import { type Editor, type EditorOptions, startEditor } from "../test/e2e/support/editor";
import globalSetup from "../test/e2e/support/global-setup";
import { type FakeApi, startFakeApi } from "../test/support/fake-api";

/** Runs `work` with the packaged extension in a real VS Code that talks to the fake API. */
export async function withEditor<Result>(
  options: EditorOptions,
  work: (editor: Editor, api: FakeApi) => Promise<Result>,
): Promise<Result> {
  const tearDown = await globalSetup();
  const api = await startFakeApi({ contextTokens: 1_000_000 });
  const editor = await startEditor({ ...options, env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: api.url } });
  try {
    return await work(editor, api);
  } finally {
    await editor.stop();
    await api.close();
    await tearDown();
  }
}
