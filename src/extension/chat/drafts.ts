import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chatFolder, replaceFile } from "../../core";
import type { Draft } from "../../protocol";
import type { Services } from "../services";
import { isStored } from "./session";

const SAVE_DELAY_MS = 300;
const EMPTY: Draft = { text: "", attachments: [] };

/** Each chat's unsent message. It is kept on disk, so that it outlasts the view, the window and the chat's closing. */
export class Drafts {
  readonly #unsaved = new Map<string, Draft>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: Pick<Services, "home" | "workspace" | "log">) {}

  get(id: string): Draft {
    const unsaved = this.#unsaved.get(id);
    if (unsaved) return unsaved;
    const file = Object.values(this.#files(id)).find((path) => existsSync(path));
    try {
      return file ? JSON.parse(readFileSync(file, "utf8")) : EMPTY;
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
    for (const file of Object.values(this.#files(id))) rmSync(file, { force: true });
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
      for (const [id, draft] of this.#unsaved) this.#write(id, draft);
    } catch (error) {
      // The drafts stay in memory, and the next keystroke tries again.
      this.services.log.explain(error);
    }
  }

  #write(id: string, draft: Draft): void {
    if (!draft.text && draft.attachments.length === 0) {
      this.discard(id);
      return;
    }
    const { beside, unbegun } = this.#files(id);
    const stored = isStored(this.services.home, id);
    if (!stored) mkdirSync(this.#folder(), { recursive: true, mode: 0o700 });
    replaceFile(stored ? beside : unbegun, JSON.stringify(draft), 0o600);
    if (stored) rmSync(unbegun, { force: true });
    this.#unsaved.delete(id);
  }

  #folder(): string {
    const { home, workspace } = this.services;
    const name = createHash("sha256").update(workspace?.root ?? "");
    return join(home, "drafts", name.digest("hex").slice(0, 16));
  }

  /** Beside the chat, so that it goes wherever that goes, or in the workspace's folder until the chat is stored. */
  #files(id: string): { beside: string; unbegun: string } {
    return {
      beside: join(chatFolder(this.services.home, id), "draft.json"),
      unbegun: join(this.#folder(), `${id}.json`),
    };
  }
}
