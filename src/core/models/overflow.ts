import type { ModelError } from "./port";

type Overflow = Pick<ModelError["details"], "limit" | "counted" | "excess">;

/** Wordings with figures come first, as a gateway wraps its backend's message in its own. `N` is a number. */
const WORDINGS = [
  "prompt is too long: (?<counted>N) tokens > (?<limit>N)",
  "exceed context limit: (?<counted>N) \\+ (?<reply>N) > (?<limit>N)",
  "request \\((?<counted>N) tokens\\) exceeds the available context size \\((?<limit>N) tokens",
  "(?:context length is|configured limit of) (?<limit>N) tokens.{2,20}(?:messages resulted in|request has) (?<counted>N)",
  "input token count \\((?<counted>N)\\) exceeds the maximum number of tokens allowed \\((?<limit>N)",
  "maximum prompt length is (?<limit>N) but the request contains (?<counted>N)",
  "prompt token count of (?<counted>N) exceeds the limit of (?<limit>N)",
  "maximum context length is (?<limit>N) tokens(?:. However, you requested (?:about )?(?<total>N) tokens)?",
  "exceeded max context length by (?<excess>N) tokens",
  "n_keep: (?<counted>N) ?>= n_ctx: (?<limit>N)",
  "(?:prompt|input) (?:is )?too long",
  "exceeds the available context size|exceed_context_size_error",
  "(?:prompt is (?:greater|longer) than|(?:input|length) exceeds) the (?:model's |maximum )*context (?:length|window)",
  "exceeds the maximum number of tokens allowed|exceeds? (?:the )?(?:model's )?token limit",
  "ContextWindowExceededError|context_length_exceeded",
].map((wording) => new RegExp(wording.replaceAll(">N)", ">\\d[\\d,]*)"), "i"));

/** What a server's message says about a prompt that did not fit; undefined if it is about something else. */
export function overflowIn(message: string, maxTokens: number): Overflow | undefined {
  const match = WORDINGS.map((wording) => wording.exec(message)).find(Boolean);
  if (!match) return;
  const figure = (name: string) => Number(match.groups?.[name]?.replaceAll(",", "")) || undefined;
  const [limit, total] = [figure("limit"), figure("total")];
  // Some servers count the room asked for the reply against the limit too.
  const counted = total && total > maxTokens ? total - maxTokens : figure("counted");
  const wanted = total ?? (counted && counted + (figure("reply") ?? 0));
  return { limit, counted, excess: figure("excess") ?? (wanted && limit ? wanted - limit : undefined) };
}
