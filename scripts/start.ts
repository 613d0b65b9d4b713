// npm start -- [--browser] [FOLDER]
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { copySample, DEMO_SETTINGS, STARTER_EXTENSION, startDemoModel } from "../demo/demo";
import { PROMPT } from "../demo/script";
import { messageOf } from "../src/core/base/errors";
import { hasDisplay, openDownloaded, openInstalled } from "./editors/desktop";
import { openInBrowser } from "./editors/in-browser";
import { createProfile, type Launch } from "./editors/profile";
import { packageCarryover, packageFolder } from "./vsix";

/** Fast enough to end within a minute, slow enough to follow. */
const DEMO_SPEED = 2.5;

async function openEditor(launch: Launch, desktop: boolean): Promise<void> {
  const routes = {
    ...(desktop && { "Your VS Code": openInstalled, "A downloaded VS Code": openDownloaded }),
    "code-server": openInBrowser,
  };
  for (const [name, open] of Object.entries(routes))
    try {
      return await open(launch);
    } catch (error) {
      if (launch.signal.aborted) return;
      console.log(`${name} cannot be used: ${messageOf(error)}`);
    }
  throw new Error(
    "No editor could be started. Install VS Code 1.110 or later (https://code.visualstudio.com) or, on a machine without a display, micromamba or code-server.",
  );
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: { browser: { type: "boolean" } }, allowPositionals: true });
  const folder = positionals[0] && resolve(process.env.INIT_CWD ?? ".", positionals[0]);
  if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${folder} is not a folder.`);
  const demo = !folder && !process.env.ANTHROPIC_API_KEY && !process.env.ANTHROPIC_BASE_URL;

  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort());
  const model = demo ? await startDemoModel(DEMO_SPEED) : undefined;
  const settings = Object.entries(model ? { ...DEMO_SETTINGS, baseUrl: model.url } : {});
  const profile = await createProfile({
    "security.workspace.trust.enabled": Boolean(folder),
    "workbench.colorTheme": "Dark Modern",
    ...Object.fromEntries(settings.map(([name, value]) => [`carryover.${name}`, value])),
  });
  try {
    const workspace = folder || join(profile.folder, "box-office");
    if (!folder) await copySample(workspace);
    const [vsix, starter] = [join(profile.folder, "carryover.vsix"), join(profile.folder, "demo.vsix")];
    console.log("Building the extension");
    await packageCarryover(vsix);
    if (demo) await packageFolder(STARTER_EXTENSION, starter);
    if (demo) console.log("No key or base URL is set, so a scripted demo model will play. It starts by itself.");

    // An editor's own terminal sets variables that would hand our window to that editor.
    const inherited = Object.entries(process.env).filter(([name]) => !/^(VSCODE_|ELECTRON_|npm_)/.test(name));
    // Real chats are stored in the usual place, and so outlast the profile.
    const own = demo && {
      CARRYOVER_HOME: profile.home,
      CLAUDE_CONFIG_DIR: profile.home,
      CARRYOVER_DEMO_PROMPT: PROMPT,
    };
    const env = { ...Object.fromEntries(inherited), ...own };
    const launch = { profile, workspace, extensions: demo ? [vsix, starter] : [vsix], env, signal: stop.signal };
    await openEditor(launch, hasDisplay() && !values.browser);
  } finally {
    await model?.close();
    await profile.remove();
  }
}

main().catch((error) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
