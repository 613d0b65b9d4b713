import { basename, dirname, join } from "node:path";
import { PlainError } from "../base/errors";
import { excerpt } from "../base/text";
import { chatFolder } from "../journal/folders";
import { JOURNAL_FILE, type Journal } from "../journal/journal";
import { type ChatListing, listChats } from "../journal/list-chats";
import { withJournal } from "../journal/stored-chat";
import type { CallContext } from "../tools/tool";
import { type Archive, withArchive } from "./archive";
import type { Query } from "./query";
import { linesFrom, searchFlags } from "./ripgrep";
import { type Found, MAX_HITS, ranked, rarity } from "./search";

/** The likeliest chats are searched in turn, until this many have had a hit or so many have been tried. */
const CHATS = { withHits: 5, tried: 20 };
/** Keeps a command line within what Windows allows. */
const FOLDERS_AT_ONCE = 500;

/** The stored chats of this workspace folder, but for the one that asks. Their ids look like `CHAT:12`. */
export class OtherChats {
  readonly #home: string;
  readonly #own: string;

  constructor(
    journal: Journal,
    private readonly context: CallContext,
  ) {
    // A journal is in HOME/chats/ID, or a subagent's in agents/NAME below that.
    const chat = basename(dirname(journal.folder)) === "agents" ? join(journal.folder, "../..") : journal.folder;
    [this.#home, this.#own] = [join(chat, "../.."), basename(chat)];
  }

  async open<Result>(id: string, use: (archive: Archive) => Promise<Result>): Promise<Result> {
    if (!(await this.#list()).some((chat) => chat.id === id))
      throw new PlainError(`This folder has no other chat ${id.slice(0, 80)}. Search with other_chats to find ids.`);
    return this.#open(id, use);
  }

  async search(query: Query, searchIn: (archive: Archive) => Promise<Found>): Promise<Found> {
    const chats = await this.#likeliest(query);
    const found: Found[] = [];
    for (let tried = 0; tried < CHATS.tried && found.length < CHATS.withHits; tried++) {
      const chat = chats.shift();
      if (!chat) break;
      const { hits, more } = await this.#open(chat.id, searchIn);
      const where = `in "${excerpt(chat.title, 12)}", ${new Date(chat.updatedAt).toISOString().slice(0, 10)}`;
      if (hits.length > 0) found.push({ hits: hits.map((hit) => ({ ...hit, label: `${where}: ${hit.label}` })), more });
    }
    // The chats take turns, so that one of them cannot fill the list with equally good hits.
    const inTurns = Array.from({ length: MAX_HITS + 1 }, (_, rank) => found.flatMap(({ hits }) => hits[rank] ?? []));
    return { hits: ranked(inTurns.flat()), more: chats.length > 0 || found.some(({ more }) => more) };
  }

  #open<Result>(id: string, use: (archive: Archive) => Promise<Result>): Promise<Result> {
    return withJournal(chatFolder(this.#home, id), "read", (journal) => withArchive(journal, `${id}:`, use));
  }

  /** Newest first. The history also lists chats whose folder is gone or unknown, which may be another project's. */
  async #list(): Promise<ChatListing[]> {
    const { root } = this.context.workspace;
    const chats = await listChats(this.#home, { workspace: root });
    return chats.filter(({ id, workspace }) => workspace === root && id !== this.#own);
  }

  /** Those with the whole phrase, or else with the most and rarest of its terms. */
  async #likeliest({ wholePhrase, terms }: Query): Promise<ChatListing[]> {
    const chats = await this.#list();
    const exact = await this.#holding(wholePhrase, chats);
    const byTerm =
      exact.size < CHATS.withHits ? await Promise.all(terms.map((term) => this.#holding(term, chats))) : [];
    const scoreOf = ({ id }: ChatListing) =>
      byTerm.reduce((score, ids) => score + (ids.has(id) ? rarity(ids.size, chats.length) : 0), 0);
    return chats
      .filter((chat) => exact.has(chat.id) || scoreOf(chat) > 0)
      .sort((a, b) => Number(exact.has(b.id)) - Number(exact.has(a.id)) || scoreOf(b) - scoreOf(a));
  }

  async #holding(pattern: string, chats: ChatListing[]): Promise<Set<string>> {
    const { workspace, signal } = this.context;
    const where = { ripgrep: await workspace.ripgrep(), cwd: join(this.#home, "chats"), signal };
    const flags = [...searchFlags([pattern]), "--files-with-matches", "--glob", JOURNAL_FILE, "--glob", "**/blobs/*"];
    const ids = new Set<string>();
    for (let from = 0; from < chats.length; from += FOLDERS_AT_ONCE) {
      const folders = chats.slice(from, from + FOLDERS_AT_ONCE).map(({ id }) => id);
      for (const path of await linesFrom([...flags, "--", ...folders], where))
        ids.add(path.slice(0, path.indexOf("/")));
    }
    return ids;
  }
}
