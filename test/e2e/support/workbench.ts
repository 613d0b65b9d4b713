import { expect, type Frame, type Locator, type Page } from "@playwright/test";

const THEMES = {
  dark: ["Dark Modern", "vs-dark"],
  light: ["Light Modern", "vs"],
  "high-contrast": ["Dark High Contrast", "hc-black"],
} as const;

export type Theme = keyof typeof THEMES;

/** VS Code's own interface, as a user works it. */
export class Workbench {
  readonly quickInput: Locator;

  constructor(readonly page: Page) {
    this.quickInput = page.locator(".quick-input-widget .quick-input-box input");
  }

  async ready(): Promise<void> {
    await this.page.locator(".monaco-workbench .statusbar").waitFor({ timeout: 60_000 });
  }

  /** The row of the open quick pick that shows exactly `label`. */
  quickRow(label: string): Locator {
    const has = this.page.getByText(label, { exact: true });
    return this.page.locator(".quick-input-list .monaco-list-row").filter({ has }).first();
  }

  /** Runs the command that the palette shows as `label`, such as "Carryover: Compact Now". */
  async palette(label: string): Promise<void> {
    await this.#pick(`>${label}`, label);
  }

  /** Opens a file of the workspace by its name. */
  async openFile(name: string): Promise<void> {
    await this.#pick(name, name);
    await this.opened(name);
  }

  /** A tab shows before its editor takes the focus, and with it any key that was meant for something else. */
  async opened(name: string): Promise<void> {
    await expect(this.page.locator(".tab.active").filter({ hasText: name })).toBeVisible();
    await expect(this.page.locator(`.monaco-editor.focused[data-uri*="${encodeURIComponent(name)}"]`)).toBeVisible();
  }

  /** Answers the input box whose prompt contains `prompt`. */
  async input(prompt: string, text: string): Promise<void> {
    await expect(this.page.locator(".quick-input-message")).toContainText(prompt);
    await this.quickInput.fill(text);
    await this.quickInput.press("Enter");
  }

  /** Shows an activity-bar container. A click on the open one would hide it. */
  async openView(title: string): Promise<void> {
    const tab = this.page.locator(".activitybar").getByRole("tab", { name: title });
    if ((await tab.getAttribute("aria-expanded")) !== "true") await tab.click();
  }

  /** The visible webview that contains `selector`. It waits for the extension host to start, so only the test's limit applies. */
  async webview(selector: string): Promise<Frame> {
    let found: Frame | undefined;
    await expect(async () => {
      for (const outer of await this.page.locator("iframe.webview.ready:visible").elementHandles()) {
        const inner = await (await outer.contentFrame())?.$("#active-frame");
        const frame = await inner?.contentFrame();
        if (frame && (await frame.locator(selector).count()) > 0) found = frame;
      }
      expect(found, `a visible webview with ${selector}`).toBeDefined();
    }).toPass({ intervals: [100] });
    return found as Frame;
  }

  /** Opens Carryover's side bar and gives its chat. Call it again after a reload. */
  async chat(): Promise<Frame> {
    await this.openView("Carryover");
    return this.webview("textarea, vscode-textarea, button, vscode-button");
  }

  /** One of Carryover's status-bar items. */
  statusBar(id = "usage"): Locator {
    return this.page.locator(`.statusbar-item[id="carryover.carryover.${id}"]`);
  }

  /** The view with this title, header included. */
  pane(title: string): Locator {
    const has = this.page.locator(".pane-header .title").getByText(title, { exact: true });
    return this.page.locator(".pane").filter({ has });
  }

  tree(title: string): Locator {
    return this.pane(title).getByRole("treeitem");
  }

  toast(text: string): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  /** Presses a button of the modal dialog that contains `text`. */
  async dialog(text: string, button: string): Promise<void> {
    const dialog = this.page.locator(".monaco-dialog-box").filter({ hasText: text });
    await dialog.getByRole("button", { name: button, exact: true }).click();
  }

  tab(name: string | RegExp): Locator {
    return this.page.locator(".tabs-container .tab").filter({ hasText: name });
  }

  /** The visible lines of the text editor, or of one side of the diff editor. */
  lines(side?: "original" | "modified"): Locator {
    const editor = side ? `.monaco-diff-editor .editor.${side}` : ".editor-instance > .monaco-editor";
    return this.page.locator(`${editor} .view-lines:not(.line-delete)`).first();
  }

  async theme(theme: Theme): Promise<void> {
    const [name, className] = THEMES[theme];
    await this.palette("Preferences: Color Theme");
    await expect(this.quickInput).toHaveAttribute("placeholder", /Color Theme/);
    await this.quickInput.fill(name);
    await this.quickRow(name).click();
    await this.quickInput.waitFor({ state: "hidden" });
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  /** Drags the edge of the side bar. It starts at 300 pixels. */
  async sideBarWidth(pixels: number): Promise<void> {
    const sideBar = this.page.locator(".part.sidebar");
    const box = await sideBar.boundingBox();
    if (!box) throw new Error("The side bar is hidden.");
    const y = box.y + 15;
    await this.page.mouse.move(box.x + box.width, y);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + pixels, y, { steps: 4 });
    await this.page.mouse.up();
    await expect.poll(async () => (await sideBar.boundingBox())?.width).toBeCloseTo(pixels, -1);
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.palette("Developer: Reload Window")]);
    await this.ready();
  }

  async screenshot(path: string): Promise<void> {
    await this.page.screenshot({ path });
  }

  async #pick(query: string, label: string): Promise<void> {
    // The list is a snapshot, so it is reopened until the item is in it.
    await expect(async () => {
      if (await this.quickInput.isVisible()) await this.quickInput.press("Escape");
      await this.page.keyboard.press("F1");
      await this.quickInput.fill(query, { timeout: 3000 });
      await this.quickRow(label).click({ timeout: 3000 });
    }).toPass({ timeout: 45_000 });
  }
}
