import { existsSync, readdirSync, readFileSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { startCodeServer } from "../../../scripts/editors/code-server";
import { createProfile, type Profile, type Settings } from "../../../scripts/editors/profile";
import { packageFolder } from "../../../scripts/vsix";
import { launchBrowser } from "./browser";
import { Workbench } from "./workbench";

export interface EditorOptions {
  /** What the workspace holds at first, by relative path. `false` opens no folder. */
  files?: Record<string, string | Buffer> | false;
  /** User settings. */
  settings?: Settings;
  /** Added to a clean environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** More extensions: .vsix files, or folders with a package.json. */
  extensions?: string[];
  /** The display language of extensions. VS Code's own texts stay English. */
  locale?: string;
  /** Turns workspace trust on, so that the folder opens in Restricted Mode. */
  restricted?: boolean;
  viewport?: { width: number; height: number };
}

/** The packaged extension in a real VS Code, with a profile, a workspace and a chat store of its own. */
export class Editor extends Workbench {
  /** What the browser's console reported as errors, content security violations among them. */
  readonly consoleErrors: string[] = [];

  constructor(
    page: Page,
    readonly profile: Profile,
    readonly workspace: string,
    readonly stop: () => Promise<void>,
  ) {
    super(page);
    page.on("console", (message) => {
      if (message.type() === "error") this.consoleErrors.push(message.text());
    });
  }

  read(path: string): Promise<string> {
    return readFile(join(this.workspace, path), "utf8");
  }

  async write(path: string, content: string | Buffer): Promise<void> {
    await mkdir(dirname(join(this.workspace, path)), { recursive: true });
    await writeFile(join(this.workspace, path), content);
  }

  /** Loads the window anew, with this query in its address. */
  async open(query: Record<string, string>): Promise<void> {
    const url = new URL(this.page.url());
    url.search = String(new URLSearchParams(query));
    await this.page.goto(url.href);
    await this.ready();
  }

  /**
   * Opens these folders as a multi-root workspace. VS Code in a browser starts from its cached copy of a workspace file,
   * and drops the real one if that arrives in the middle of its start. A workspace that it has never seen then has no
   * folders, in the Explorer too. So a first load fills the cache.
   */
  async openFolders(...folders: string[]): Promise<void> {
    const name = `${folders.join("-")}.code-workspace`;
    const content = JSON.stringify({ folders: folders.map((path) => ({ path })) });
    const cache = join(this.profile.folder, "data/User/caches/CachedConfigurations/workspaces");
    const cached = () =>
      (existsSync(cache) ? readdirSync(cache, { recursive: true, withFileTypes: true }) : [])
        .filter((entry) => entry.name === "workspace.json")
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));
    await this.write(name, content);
    await this.open({ workspace: join(this.workspace, name) });
    await expect.poll(cached).toContain(JSON.stringify({ content }));
    await this.open({ workspace: join(this.workspace, name) });
  }
}

async function asVsix(extension: string, target: string): Promise<string> {
  if (extension.endsWith(".vsix")) return extension;
  await packageFolder(extension, target);
  return target;
}

/** Resolves once the workbench shows, which is before the extension is active. */
export async function startEditor(options: EditorOptions = {}): Promise<Editor> {
  const { files = {}, extensions = [], viewport = { width: 1400, height: 900 } } = options;
  const vsix = process.env.CARRYOVER_VSIX;
  if (!vsix)
    throw new Error("CARRYOVER_VSIX is not set. Playwright's global setup packages the extension and sets it.");
  const profile = await createProfile({
    "workbench.reduceMotion": "on",
    "workbench.colorTheme": "Dark Modern",
    "security.workspace.trust.enabled": options.restricted ?? false,
    "security.workspace.trust.startupPrompt": "never",
    ...options.settings,
  });
  const undo = [profile.remove];
  const stop = async () => {
    for (const step of undo.splice(0).reverse()) await step();
  };
  try {
    const [workspace, userHome] = [join(profile.folder, "workspace"), join(profile.folder, "user")];
    for (const folder of [workspace, userHome]) await mkdir(folder);
    const others = await Promise.all(extensions.map((path, n) => asVsix(path, join(profile.folder, `${n}.vsix`))));
    const server = await startCodeServer({
      profile,
      workspace: files ? workspace : undefined,
      extensions: [vsix, ...others],
      env: { HOME: userHome, PATH: "/usr/bin:/bin", LANG: "C.UTF-8", CARRYOVER_HOME: profile.home, ...options.env },
    });
    undo.push(server.stop);
    const browser = await launchBrowser();
    undo.push(() => browser.close());
    const { locale } = options;
    const context = await browser.newContext({ viewport, locale, permissions: ["clipboard-read", "clipboard-write"] });
    // What a language pack's script does, besides translating VS Code itself.
    if (locale)
      await context.addInitScript((language) => Reflect.set(window, "_VSCODE_NLS_LANGUAGE", language), locale);
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    const editor = new Editor(page, profile, workspace, stop);
    for (const [path, text] of Object.entries(files)) await editor.write(path, text);
    await page.goto(server.url);
    await editor.ready();
    return editor;
  } catch (error) {
    await stop();
    throw error;
  }
}
