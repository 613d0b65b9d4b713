import { setImmediate } from "node:timers/promises";
import type { Entry } from "../journal/entries";
import type { Line } from "../journal/journal";
import { isRecallCall, RECALL, recallLine } from "./archive";
import type { Candidate, Finder } from "./finder";
import { type Excerpt, excerptAt, type Match, Matcher } from "./matcher";
import { neighboursOf } from "./neighbours";
import type { Query } from "./query";

export const MAX_HITS = 10;
export const HITS_WITH_NEIGHBOURS = 3;
/** Up to this much is simply read and ranked. Beyond it, ripgrep narrows the field first. */
const FEW = { entries: 150, bytes: 2_000_000 };
/** Of a large field, the likeliest are read until there are this many to choose from. */
const SHORTLIST = 30;
/** In a chat of up to this many entries, a pass for each term is too quick to be worth saving. */
const SMALL_CHAT = 5000;
const WORK_SLICE_MS = 5;

export interface Hit {
  id: string;
  label: string;
  excerpt: Excerpt;
  match: Match;
  /** The model said this while calling `recall`, so it is likely to echo a query. */
  remark: boolean;
  /** What came just before and after it. Only the best hits have this. */
  neighbours?: string;
  place: Candidate;
}

export interface Found {
  hits: Hit[];
  /** Some matching entries were not looked at. */
  more: boolean;
}

export async function search(query: Query, finder: Finder): Promise<Found> {
  const reading = new Reading(new Matcher(query), finder.signal);
  const field = await finder.find(query.terms, FEW.entries);
  const bytes = field?.reduce((sum, candidate) => sum + candidate.bytes, 0) ?? 0;
  if (field && (field.length <= MAX_HITS || bytes <= FEW.bytes)) {
    await reading.read(inTurns(field), field.length);
    return { hits: best(reading.hits), more: false };
  }
  const exact = (await finder.find([query.wholePhrase])) ?? [];
  await reading.read(inTurns(exact), SHORTLIST);
  const wanted = finder.archive.journal.lines.length > SMALL_CHAT ? 1 : MAX_HITS;
  if (reading.originals < wanted) await reading.read(await byRareTerms(query, finder), SHORTLIST);
  return { hits: best(reading.hits), more: true };
}

const best = (hits: Hit[]): Hit[] =>
  ranked(hits).map((hit, rank) =>
    rank < HITS_WITH_NEIGHBOURS ? { ...hit, neighbours: neighboursOf(hit.place.source, hit.place.line) } : hit,
  );

/** Every entry with any of the terms, those with the most and rarest first. */
async function byRareTerms({ phrase, wholePhrase, terms }: Query, finder: Finder): Promise<Candidate[]> {
  // Inside longer words, the phrase counts as one more term.
  const patterns = new Set(phrase === wholePhrase ? terms : [phrase, ...terms]);
  const fields = await Promise.all([...patterns].map(async (pattern) => (await finder.find([pattern])) ?? []));
  const total = Math.max(...fields.map((field) => field.length));
  const scored = new Map<Line, { candidate: Candidate; score: number }>();
  for (const field of fields) {
    const weight = rarity(field.length, total);
    for (const candidate of field)
      scored.set(candidate.line, { candidate, score: (scored.get(candidate.line)?.score ?? 0) + weight });
    await setImmediate();
  }
  return [...scored.values()]
    .sort((a, b) => b.score - a.score || b.candidate.line.id - a.candidate.line.id)
    .map(({ candidate }) => candidate);
}

export const rarity = (count: number, total: number): number => Math.log(1 + total / Math.max(1, count));

/** Summaries and rules only repeat what is elsewhere, so they join in late. */
const FIRST_TURN: Partial<Record<Entry["type"], number>> = { user: 0, assistant: 0.1, result: 0.2 };

/** Newest first, with the kinds of entry taking turns, so that much talk about an error cannot hide the error. */
function inTurns(candidates: Candidate[]): Candidate[] {
  const turns = new Map<string, number>();
  return candidates
    .sort((a, b) => b.line.id - a.line.id)
    .map((candidate) => {
      const { type } = candidate.line;
      const turn = turns.get(type) ?? FIRST_TURN[type] ?? MAX_HITS;
      turns.set(type, turn + 1);
      return { candidate, turn };
    })
    .sort((a, b) => a.turn - b.turn)
    .map(({ candidate }) => candidate);
}

class Reading {
  readonly hits: Hit[] = [];
  /** Hits that are not remarks. */
  originals = 0;
  readonly #seen = new Set<Line>();
  readonly #excerpts = new Set<string>();

  constructor(
    readonly matcher: Matcher,
    readonly signal: AbortSignal,
  ) {}

  async read(candidates: Candidate[], enough: number): Promise<void> {
    let pauseAt = performance.now() + WORK_SLICE_MS;
    for (const candidate of candidates) {
      if (this.originals >= enough) return;
      if (this.#seen.has(candidate.line)) continue;
      this.#seen.add(candidate.line);
      await this.#judge(candidate);
      if (performance.now() < pauseAt) continue;
      await setImmediate(undefined, { signal: this.signal });
      pauseAt = performance.now() + WORK_SLICE_MS;
    }
  }

  async #judge(place: Candidate): Promise<void> {
    const recalled = await recallLine(place.source, place.line);
    if (!recalled) return;
    const { id, label, text, entry } = recalled;
    if (entry.type === "result" && entry.tool === RECALL) return;
    const inText = this.matcher.match(text);
    const inTarget = entry.type === "result" ? this.matcher.match(entry.target) : undefined;
    const match = inTarget && inTarget.exactness > (inText?.exactness ?? -1) ? { ...inTarget, places: [] } : inText;
    if (!match) return;
    const excerpt = excerptAt(text, match.places[0] ?? { at: 0, length: 0 });
    // The same file read ten times is one hit.
    const key = `${label}\n${excerpt.text}`;
    if (this.#excerpts.has(key)) return;
    this.#excerpts.add(key);
    const remark = entry.type === "assistant" && entry.content.some(isRecallCall);
    if (!remark) this.originals++;
    this.hits.push({ id, label, excerpt, match, remark, place });
  }
}

export function ranked(hits: Hit[]): Hit[] {
  const weights = (hits[0]?.match.terms ?? []).map((_, term) =>
    rarity(hits.filter(({ match }) => match.terms[term]).length, hits.length),
  );
  const scoreOf = ({ match }: Hit) =>
    match.terms.reduce((sum, closeness, term) => sum + (closeness && (closeness + 2) * (weights[term] ?? 0)), 0);
  return hits.sort(
    (a, b) => Number(a.remark) - Number(b.remark) || b.match.exactness - a.match.exactness || scoreOf(b) - scoreOf(a),
  );
}
