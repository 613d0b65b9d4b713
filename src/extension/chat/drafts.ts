import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { chatFolder, replaceFile } from "../../core";
import type { Draft } from "../../protocol";
import type { Services } from "../services";

const SAVE_DELAY_MS = 300;
const EMPTY: Draft = { text: "", attachments: [] };

/** Each chat's unsent message. It is kept on disk, so that it outlasts the view, the window and the chat's closing. */
export class Drafts {
  readonly #unsaved = new Map<string, Draft>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: Pick<Services, "home" | "workspace" | "log">) {}

  get(id: string): Draft {
    const file = this.#file(id);
    try {
      return this.#unsaved.get(id) ?? (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : EMPTY);
    } catch (error) {
      this.services.log.explain(error);
      return EMPTY;
    }
  }

  save(id: string, { text, attachments }: Partial<Draft>): void {
    const old = this.get(id);
    this.#unsaved.set(id, { text: text ?? old.text, attachments: attachments ?? old.attachments });
    this.#timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS);
  }

  discard(id: string): void {
    this.#unsaved.delete(id);
    rmSync(this.#file(id), { force: true });
  }

  /** Gives the new chat `id` a draft that no other chat can show any more: that of a chat which was never begun. */
  adopt(id: string, reachable: (id: string) => boolean): void {
    this.flush();
    const folder = this.#folder();
    const ids = (existsSync(folder) ? readdirSync(folder) : []).flatMap(
      (name) => /^[\w-]+(?=\.json$)/.exec(name) ?? [],
    );
    const orphan = ids.includes(id) ? undefined : ids.sort().findLast((other) => !reachable(other));
    if (!orphan) return;
    this.save(id, this.get(orphan));
    this.save(orphan, EMPTY);
    this.flush();
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      for (const [id, draft] of this.#unsaved) {
        if (!draft.text && draft.attachments.length === 0) this.discard(id);
        else {
          mkdirSync(this.#folder(), { recursive: true, mode: 0o700 });
          replaceFile(this.#file(id), JSON.stringify(draft), 0o600);
          this.#unsaved.delete(id);
        }
      }
    } catch (error) {
      // The drafts stay in memory, and the next keystroke tries again.
      this.services.log.explain(error);
    }
  }

  #folder(): string {
    const { home, workspace } = this.services;
    const name = createHash("sha256").update(workspace?.root ?? "");
    return join(home, "drafts", name.digest("hex").slice(0, 16));
  }

  #file(id: string): string {
    // `chatFolder` refuses an id that a path would act on.
    return join(this.#folder(), `${basename(chatFolder(this.services.home, id))}.json`);
  }
}
