import { type Dirent, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { redactKeys } from "../base/secrets";
import type { Access } from "../tools/tool";
import { FolderWalk } from "../workspace/folder-walk";

/** Files that hold secrets as named values, or in URLs. */
const SECRET_FILE =
  /(^|[\\/])(\.env\.[^\\/]*|[^\\/]*\.env|\.envrc|\.dev\.vars|\.npmrc|\.yarnrc(\.yml)?|[._]netrc|\.pypirc|\.git-credentials|\.gitconfig|\.git[\\/](.+[\\/])?config)$/i;
const EXAMPLE_FILE = /example|sample|template/i;
const SECRET_NAME = /secret|token|passw(or)?d|credential|(key|(^|[_.-])(pass|pw|auth|salt|dsn|pat)|extraheader)$/i;

/** `NAME=value`, `name: value` and `name = "value"`. The name may be an address, as in .npmrc. */
const NAMED_VALUE = /^[ \t]*(?:export )?([^\s=#]+?)[ \t]*(?:=|:[ \t])[ \t]*(?:"([^"]*)"|'([^']*)'|([^\r\n]*))/gm;
const URL_LOGIN = /:\/\/([^\s/@:]*)(?::([^\s/@]+))?@/g;
const NETRC_PASSWORD = /(?<=^|\s)password[ \t]+([^\s=]\S*)/g;

const MAX_FILE_BYTES = 256 * 1024;
/** Ahead of calls, a search that is not quick is spaced, so that those take a twentieth of the time at most. */
const SEARCH = { quickMs: 20, timesTheLast: 20 };

/** The secret values in a project's settings files and in the environment. Most have no form that a scanner would know. */
export class KnownSecrets {
  /** Only grows: a secret stays one after its file is gone. */
  readonly #values = new Set<string>();
  readonly #stamps = new Map<string, string>();
  readonly #walks: FolderWalk<string>[];
  #searchDueAt = 0;

  constructor(private readonly roots: string[]) {
    this.#walks = roots.map((root) => new FolderWalk(root, (folder, entries) => listing(join(root, folder), entries)));
    for (const [name, value = ""] of Object.entries(process.env))
      for (const secret of [...loginsIn(value), ...(SECRET_NAME.test(name) && isLiteral(value) ? [value] : [])])
        this.#values.add(secret);
  }

  redact(text: string): string {
    return redactKeys(text, this.#values);
  }

  /**
   * Reads what has changed. Ahead of a call, the files that its `access` names count too, wherever they are. Without
   * one it always searches, as a command may just have made a file and printed it.
   */
  async refresh(access?: Access): Promise<void> {
    const found = access && performance.now() < this.#searchDueAt ? [] : await this.#search();
    const words = access?.kind === "command" ? access.command.split(/[\s"'=<>|;&()]+/) : [];
    // Not a path on another host, which Windows would sign in to.
    const named = words
      .filter((word) => SECRET_FILE.test(word) && !/^[\\/]{2}/.test(word))
      .map((word) => resolve(this.roots[0] ?? "", word.replace(/^(~|\$HOME)(?=\/)/, homedir)));
    if (access && "path" in access) named.push(access.path);
    for (const path of new Set([...this.#stamps.keys(), ...found, ...named])) if (holdsSecrets(path)) this.#read(path);
  }

  async #search(): Promise<string[]> {
    const began = performance.now();
    const walks = await Promise.all(this.#walks.map((one) => one.walk()));
    const took = performance.now() - began;
    if (took > SEARCH.quickMs) this.#searchDueAt = began + took * SEARCH.timesTheLast;
    return walks.flatMap(({ found }) => found);
  }

  #read(path: string): void {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      const stamp = `${stats?.ctimeMs} ${stats?.size}`;
      if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || this.#stamps.get(path) === stamp) return;
      this.#stamps.set(path, stamp);
      for (const secret of secretsIn(new TextDecoder().decode(readFileSync(path)))) this.#values.add(secret);
    } catch {
      // What cannot be read here cannot be printed by a tool either.
    }
  }
}

/** A file's text without the secrets that it holds itself, for one that reaches the model other than through a tool. */
export const withoutOwnSecrets = (path: string, text: string): string =>
  holdsSecrets(path) ? redactKeys(text, secretsIn(text)) : text;

const holdsSecrets = (path: string): boolean => SECRET_FILE.test(path) && !EXAMPLE_FILE.test(basename(path));

function listing(folder: string, entries: Dirent[]) {
  const names = (test: (entry: Dirent) => boolean) => entries.filter(test).map(({ name }) => name);
  const files = names(({ name }) => name === ".git" || SECRET_FILE.test(name));
  return {
    found: files.map((name) => join(folder, name === ".git" ? ".git/config" : name)),
    folders: names((entry) => entry.isDirectory() && entry.name !== ".git" && entry.name !== "vendor"),
  };
}

function secretsIn(text: string): string[] {
  const secrets = loginsIn(text);
  for (const [whole, password = ""] of text.matchAll(NETRC_PASSWORD)) secrets.push(...orWhole(password, whole));
  for (const [whole, name = "", double, single, bare = ""] of text.matchAll(NAMED_VALUE)) {
    const value = double ?? single ?? bare.replace(/[ \t]#.*/, "").trim();
    if (!isLiteral(value)) continue;
    if (SECRET_NAME.test(name))
      secrets.push(...orWhole(value, whole.trim()), ...value.split(/\s+/).filter(looksRandom));
    else if (looksRandom(value)) secrets.push(value);
  }
  return secrets;
}

const loginsIn = (text: string): string[] =>
  [...text.matchAll(URL_LOGIN)].flatMap(([whole, user = "", password]) =>
    password ? orWhole(password, whole.slice(1)) : looksRandom(user) ? [user] : [],
  );

/** A password such as "postgres" is an everyday word too, so it is masked only together with its name. */
const orWhole = (value: string, whole: string): string[] => [redactKeys(value, [value]) === value ? whole : value];

/** Not a switch, a small number, a file's path, or a reference to another variable. */
const isLiteral = (value: string): boolean =>
  !/^(|true|false|\d{1,6}|\$\{?[A-Z_]+\}?|\$\(.*\)|(~|\.{0,2})(\/[a-z\d._-]+)+)$/.test(value);

/** A long run of letters and digits, which names such as `claude-sonnet-4-5` lack. */
const looksRandom = (value: string): boolean =>
  (value.match(/[a-z\d]{16,}/gi) ?? []).some((run) => /\d/.test(run) && /[a-z]/i.test(run));
