import { existsSync } from "node:fs";
import { type Browser, chromium } from "@playwright/test";
import { findProgram } from "../../../scripts/editors/find-program";

const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/** The machine's own browser. Without one, Playwright's is used. */
export const findChromium = (): string | undefined =>
  process.env.CHROMIUM ??
  findProgram("chromium", "chromium-browser", "google-chrome") ??
  (existsSync(MAC_CHROME) ? MAC_CHROME : undefined);

/** A headless browser that can reach nothing but loopback. */
export const launchBrowser = (): Promise<Browser> =>
  chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
