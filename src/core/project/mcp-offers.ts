import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import type { McpConnection, McpPrompt } from "./mcp-connection";
import type { ListedServer, McpServers } from "./mcp-servers";
import { wordsOf } from "./skill-body";

const PROMPT_PREFIX = "mcp__";
const MAX_SUGGESTIONS = 10;
/** `@server:uri`, without the punctuation that ends a sentence. */
const MENTION = /(?<!\S)@([^\s:]+:[a-z][\w+.-]*:\S*[^\s.,;:!?)])/gi;

const nameOf = (server: string, prompt: McpPrompt): string =>
  `${PROMPT_PREFIX}${server}__${prompt.name}`.replace(/[\s/\\]+/g, "_");

const hintOf = ({ arguments: parameters = [] }: McpPrompt): string =>
  parameters.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(" ");

const connected = (listed: ListedServer[]): { server: string; connection: McpConnection }[] =>
  listed.flatMap(({ server }) =>
    server?.state.kind === "ready" ? { server: server.name, connection: server.state.connection } : [],
  );

const promptsOf = (listed: ListedServer[]) =>
  connected(listed).flatMap(({ server, connection }) =>
    connection.prompts.map((prompt) => ({ name: nameOf(server, prompt), prompt, connection })),
  );

/** What servers offer to the user: prompts as slash commands, and resources as mentions. */
export class McpOffers {
  /** A prompt returns after a compaction as it was first given. */
  private readonly given = new Map<string, string>();

  constructor(private readonly servers: McpServers) {}

  commands(): { name: string; description: string; hint?: string }[] {
    return promptsOf(this.servers.current()).map(({ name, prompt }) => ({
      name,
      description: prompt.description ?? prompt.title ?? "",
      hint: hintOf(prompt) || undefined,
    }));
  }

  /** Arguments are given in order, and the last one takes all the words that are left. */
  async prompt(name: string, args: string, signal: AbortSignal): Promise<{ name: string; body: string } | undefined> {
    if (!name.toLowerCase().startsWith(PROMPT_PREFIX)) return undefined;
    const found = promptsOf(await this.servers.settled(signal)).find(
      (one) => one.name.toLowerCase() === name.toLowerCase(),
    );
    if (!found) return undefined;
    const parameters = found.prompt.arguments ?? [];
    const words = wordsOf(args);
    const values: Record<string, string> = {};
    for (const [at, parameter] of parameters.entries()) {
      const value = at === parameters.length - 1 ? words.slice(at).join(" ") : words[at];
      if (value) values[parameter.name] = value;
      else if (parameter.required) throw new PlainError(t("Use /{0} {1}", found.name, hintOf(found.prompt)));
    }
    const body = await found.connection.prompt(found.prompt.name, values, signal);
    this.given.set(found.name, body);
    return { name: found.name, body };
  }

  promptAsGiven(name: string): string | undefined {
    return this.given.get(name);
  }

  /** Mentions, `server:uri`, that hold `query` in their address or name. */
  resources(query: string): string[] {
    const wanted = query.toLowerCase();
    return connected(this.servers.current())
      .flatMap(({ server, connection }) =>
        connection.resources.map(({ uri, name }) => [`${server}:${uri}`, name] as const),
      )
      .filter((words) => words.some((word) => word.toLowerCase().includes(wanted)))
      .slice(0, MAX_SUGGESTIONS)
      .map(([mention]) => mention);
  }

  /** Undefined if `mention` does not start with a server's name. */
  async resource(
    mention: string,
    signal: AbortSignal,
  ): Promise<{ kind: "text"; label: string; text: string } | undefined> {
    const name = (await this.servers.names()).find((one) => mention.startsWith(`${one}:`));
    if (name === undefined) return undefined;
    const connection = await (await this.servers.named(name, signal)).connection(signal);
    return { kind: "text", label: mention, text: await connection.resource(mention.slice(name.length + 1), signal) };
  }

  /** The resources that a prompt mentions, less those that are `attached` to it already. */
  async mentionedIn(text: string, signal: AbortSignal, attached: string[] = []) {
    const mentions = new Set([...text.matchAll(MENTION)].map(([, mention = ""]) => mention));
    for (const label of attached) mentions.delete(label);
    return (await Promise.all([...mentions].map((mention) => this.resource(mention, signal)))).flatMap(
      (one) => one ?? [],
    );
  }
}
