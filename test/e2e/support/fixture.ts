import { writeFile } from "node:fs/promises";
import { expect, type Frame, type Locator, test } from "@playwright/test";
import type { ToWebview } from "../../../src/protocol";
import { type FakeApi, type FakeApiOptions, type FakeRequest, startFakeApi } from "../../support/fake-api";
import { type Editor, type EditorOptions, startEditor } from "./editor";

export const API_KEY = "dummy-key-for-tests";

export interface RigOptions extends EditorOptions {
  api?: FakeApiOptions;
}

function progressOfTurn(messages: ToWebview[]): { prompt: boolean; end: boolean } {
  const events = messages.flatMap((message) => (message.type === "events" ? message.events : []));
  const prompt = events.findIndex((event) => event.type === "row" && event.row.kind === "user");
  const idle = events.findLastIndex((event) => event.type === "status" && event.status.activity === "idle");
  return { prompt: prompt >= 0, end: idle > prompt };
}

/** The editor, the fake API that it talks to, and the side bar's chat. */
export class Rig {
  editor!: Editor;
  api!: FakeApi;
  /** Replaced by `openChat` and `reload`. */
  chat!: Frame;

  get box(): Locator {
    return this.chat.getByRole("textbox", { name: "Message" });
  }

  get meter(): Locator {
    return this.chat.getByLabel("Context usage", { exact: true });
  }

  get transcript(): Locator {
    return this.chat.getByRole("region", { name: "Transcript", exact: true });
  }

  /** The last request for a step. */
  get lastStep(): FakeRequest {
    const request = this.api.requests.findLast(({ kind }) => kind === "step");
    if (!request) throw new Error("The model has had no request.");
    return request;
  }

  button(name: string | RegExp): Locator {
    return this.chat.getByRole("button", { name, exact: true });
  }

  async openChat(): Promise<void> {
    this.chat = await this.editor.chat();
  }

  async send(text: string): Promise<void> {
    await this.box.fill(text);
    await this.button("Send").click();
  }

  /** Starts to record what the host tells the page. The result reads all that has come since. */
  async listen(): Promise<() => Promise<ToWebview[]>> {
    const record = await this.chat.evaluateHandle(() => {
      const messages: ToWebview[] = [];
      window.addEventListener("message", ({ data }) => messages.push(data));
      return messages;
    });
    return async () => JSON.parse(await record.evaluate((messages) => JSON.stringify(messages)));
  }

  /** Sends a prompt that the model answers with `replies`, and waits for the end of the turn. */
  async turn(text: string, ...replies: FakeApi["steps"]): Promise<void> {
    // A short turn can be over before Stop ever shows.
    const received = await this.listen();
    this.api.steps.push(...replies);
    await this.send(text);
    await expect.poll(async () => progressOfTurn(await received())).toEqual({ prompt: true, end: true });
    await this.idle();
  }

  async idle(): Promise<void> {
    await expect(this.button("Stop")).toBeHidden();
  }

  async newChat(): Promise<void> {
    const received = await this.listen();
    await this.editor.palette("Carryover: New Chat");
    // The command ends by giving the focus to the box, which would close a menu that a test had opened by then.
    await expect.poll(received).toContainEqual(expect.objectContaining({ type: "compose" }));
    await expect(this.editor.pane("Chat").locator(".pane-header .description:not(:empty)")).toHaveCount(0);
    await expect(this.transcript).toBeHidden();
  }

  async reload(): Promise<void> {
    await this.editor.reload();
    await this.openChat();
  }
}

/**
 * One editor for the tests of a file, which run in order. It gets a dummy key and the fake API's address through its
 * environment, and the chat is open. Each test fails if the API refused a request; one that expects that empties
 * `api.requests`. A failed test leaves a screenshot and the browser's errors.
 */
export function useRig({ api, ...options }: RigOptions = {}): Rig {
  const rig = new Rig();
  test.beforeAll(async () => {
    rig.api = await startFakeApi({ apiKey: API_KEY, contextTokens: 200_000, ...api });
    const env = { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: rig.api.url, ...options.env };
    rig.editor = await startEditor({ ...options, env });
    await rig.openChat();
  });
  test.afterEach(async () => {
    const info = test.info();
    if (info.status !== info.expectedStatus && rig.editor) {
      await writeFile(info.outputPath("console-errors.txt"), rig.editor.consoleErrors.join("\n"));
      await rig.editor.screenshot(info.outputPath("failure.png"));
    }
    expect(rig.api.refusals()).toEqual([]);
  });
  test.afterAll(async () => {
    await rig.editor?.stop();
    await rig.api?.close();
  });
  return rig;
}
