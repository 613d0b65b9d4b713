import {
  type AutocompleteProvider,
  CURSOR_MARKER,
  Editor,
  matchesKey,
  ProcessTerminal,
  StdinBuffer,
  TuiMainScreen,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import { inert } from "./inert";
import { renderMarkdown } from "./markdown";
import { Screen, styled } from "./screen";

const PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l", start: "\x1b[200~", end: "\x1b[201~" };
const ESCAPE = "\x1b";
/** The editor would turn a pasted tab into spaces, so it holds this symbol instead. */
const TAB_SYMBOL = "␉";
const FRAME_MS = 16;
/** A longer unfinished block is previewed by its end alone, so that a frame costs the same however long it gets. */
const MAX_PREVIEW_CHARACTERS = 4000;

const dim = (text: string): string => styled("dim", text);
const EDITOR_THEME = {
  borderColor: dim,
  selectList: {
    selectedPrefix: dim,
    selectedText: (text: string) => styled("cyan", text),
    description: dim,
    scrollInfo: dim,
    noMatch: dim,
  },
};

interface Question {
  prompt: string;
  /** What the answer starts as. */
  draft?: string;
  /** A password, which is neither shown nor echoed. */
  secret?: boolean;
}

/** A screen with a footer that takes input at all times. Output scrolls by above it. */
export class Terminal extends Screen {
  onLine: (text: string) => void = () => {};
  onInterrupt = () => {};
  onEnd = () => {};
  readonly #keys = new StdinBuffer();
  readonly #messages = this.#newEditor((text) => {
    this.#messages.addToHistory(text.replaceAll("\t", TAB_SYMBOL));
    if (text) this.note(`\n> ${text.replaceAll("\n", "\n  ")}\n`, "bold");
    this.onLine(text);
  });
  /** It has an editor of its own, so what was typed before it showed is no answer to it. */
  #question: (Question & { editor: Editor }) | undefined;
  #progress = "";
  #preview = "";
  /** The widths of the footer's lines on screen, up to the cursor. */
  #drawn: number[] = [];
  #frame: NodeJS.Timeout | undefined;
  /** The last key moved through the list of completions. */
  #picking = false;
  #closed = false;

  constructor() {
    super(renderMarkdown);
    this.#keys.on("data", (key) => this.#press(key));
    this.#keys.on("paste", (text) => this.#press(PASTE.start + text.replaceAll("\t", TAB_SYMBOL) + PASTE.end));
    process.stdin.setRawMode(true).setEncoding("utf8");
    process.stdin.on("data", (data) => this.#keys.process(data)).on("end", () => this.onEnd());
    process.stderr.on("resize", () => this.#redraw());
    process.stderr.write(PASTE.on);
  }

  completeWith(provider: AutocompleteProvider): void {
    this.#messages.setAutocompleteProvider(provider);
  }

  /** Puts a message that was not sent back in front of what has been typed since. */
  giveBack(text: string): void {
    const draft = [text.replaceAll("\t", TAB_SYMBOL), this.#messages.getExpandedText()];
    this.#messages.setText(draft.filter(Boolean).join("\n"));
    this.#redraw();
  }

  override progress(text: string): void {
    if (text === this.#progress) return;
    this.#progress = text;
    this.#redraw();
  }

  override preview(markdown: string): void {
    this.#preview = markdown;
    this.#redraw();
  }

  async question(question: Question, signal = new AbortController().signal): Promise<string> {
    signal.throwIfAborted();
    let abort = () => {};
    try {
      const text = await new Promise<string>((answer, reject) => {
        abort = () => reject(signal.reason);
        signal.addEventListener("abort", abort);
        this.#question = { ...question, editor: this.#newEditor(answer) };
        this.#question.editor.setText(question.draft ?? "");
        this.#redraw();
      });
      this.note(`${question.prompt} ${question.secret ? "" : text}`, "dim");
      return text;
    } finally {
      signal.removeEventListener("abort", abort);
      this.#question = undefined;
      this.#redraw();
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#frame);
    this.#keys.destroy();
    process.stderr.write(this.#erase() + PASTE.off);
    // After a hang-up there is no terminal left to restore.
    process.stdin.on("error", () => {}).setRawMode(false);
    process.stdin.pause();
  }

  protected override write(stream: NodeJS.WriteStream, text: string): void {
    process.stderr.write(this.#erase());
    stream.write(text);
    this.#redraw();
  }

  #newEditor(submit: (text: string) => void): Editor {
    // The library's own drawing is not used: it wipes the scrollback whenever the window is resized.
    const frames = Object.assign(new TuiMainScreen(new ProcessTerminal()), { requestRender: () => this.#redraw() });
    const editor = new Editor(frames, EDITOR_THEME, { autocompleteMaxVisible: 8 });
    editor.focused = true;
    editor.onSubmit = (text) => submit(text.replaceAll(TAB_SYMBOL, "\t"));
    return editor;
  }

  #press(key: string): void {
    const editor = this.#question?.editor ?? this.#messages;
    const empty = editor.getText() === "";
    // Enter sends what was typed, not a completion that nobody chose.
    if (matchesKey(key, "enter") && editor.isShowingAutocomplete() && !this.#picking) editor.handleInput(ESCAPE);
    this.#picking = matchesKey(key, "up") || matchesKey(key, "down");
    if (matchesKey(key, "ctrl+c")) empty ? this.onInterrupt() : editor.setText("");
    else if (matchesKey(key, "ctrl+d") && empty) this.onEnd();
    else if (matchesKey(key, "ctrl+z")) this.#suspend();
    else editor.handleInput(key);
    this.#redraw();
  }

  /** Raw mode keeps Ctrl-Z from the shell. */
  #suspend(): void {
    if (process.platform === "win32") return;
    process.stderr.write(this.#erase() + PASTE.off);
    process.stdin.setRawMode(false);
    process.kill(process.pid, "SIGTSTP");
    process.stdin.setRawMode(true);
    process.stderr.write(PASTE.on);
  }

  #redraw(): void {
    if (!this.#closed) this.#frame ??= setTimeout(() => this.#draw(), FRAME_MS);
  }

  #draw(): void {
    this.#frame = undefined;
    const lines = this.#footer();
    const marked = lines.findIndex((line) => line.includes(CURSOR_MARKER));
    const row = marked < 0 ? lines.length - 1 : marked;
    const column = visibleWidth(lines[row]?.split(CURSOR_MARKER)[0] ?? "");
    const up = lines.length - 1 - row;
    // Input methods open their window at the real cursor.
    const toCursor = `${up > 0 ? `\x1b[${up}A` : ""}\x1b[${column + 1}G`;
    process.stderr.write(this.#erase() + lines.join("\n").replace(CURSOR_MARKER, "") + toCursor);
    this.#drawn = [...lines.slice(0, row).map(visibleWidth), column + 1];
  }

  #footer(): string[] {
    const [width, height] = [process.stderr.columns || 80, process.stderr.rows || 24];
    const wrapped = (text: string) => wrapTextWithAnsi(inert(text).replaceAll("\t", "   "), width);
    const { prompt, secret, editor = this.#messages } = this.#question ?? {};
    const input = [
      ...(prompt ? wrapped(prompt).map((line) => styled("yellow", line)) : []),
      ...(secret ? wrapped("•".repeat(editor.getText().length)) : editor.render(width).map((line) => line.trimEnd())),
      ...wrapped(this.#progress).map(dim),
    ];
    const preview =
      this.#preview.length > MAX_PREVIEW_CHARACTERS
        ? wrapped(this.#preview.slice(-MAX_PREVIEW_CHARACTERS).toWellFormed())
        : renderMarkdown(this.#preview, process.stderr);
    // A line that has scrolled off the screen could not be erased.
    return [...preview, ...input].slice(-Math.max(1, height - 1));
  }

  /** The codes that remove the footer. A narrowed window has wrapped its lines. */
  #erase(): string {
    if (this.#drawn.length === 0) return "";
    const width = process.stderr.columns || 80;
    const up = this.#drawn.splice(0).reduce((rows, each) => rows + Math.max(1, Math.ceil(each / width)), -1);
    // Erasing down from the top left corner would make some terminals copy the screen to the scrollback.
    return `${up > 0 ? `\x1b[${up}A` : ""}\r\x1b[K \x1b[J\r`;
  }
}
