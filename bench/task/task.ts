import { AREAS, fillerOf, PARTS, times } from "./filler";
import { seeded } from "./random";

/** Said by the user, decided by the model, a file changed, or a line of command output. */
export type FactKind = "rule" | "decision" | "edit" | "detail";

export interface Fact {
  kind: FactKind;
  /** What one would search for. */
  topic: string;
  /** A context holds the fact if it holds this. */
  value: string;
  line: string;
}

/** `offset` is the first line, counted from 1. */
export interface Range {
  offset: number;
  limit: number;
}

export type Call =
  | { tool: "read"; path: string; range?: Range }
  | { tool: "edit"; path: string; before: string; after: string }
  | { tool: "write"; path: string; content: string }
  /** `needed` are the lines of its output that the model cannot do without. */
  | { tool: "run"; command: string; output: string; needed: string[] };

export interface Step {
  call: Call;
  say: string;
  think: string;
  facts: Fact[];
}

export interface Turn {
  /** Seconds for which the user is away before this prompt. */
  breakS: number;
  prompt: string;
  steps: Step[];
  answer: string;
  /** Those of the prompt and the answer. */
  facts: Fact[];
}

export interface TaskShape {
  seed: number;
  steps: number;
  /** Rewords the lines of passing tests, at the same length, so that no agent knows them for routine. */
  plainLogs?: boolean;
}

export interface Task {
  seed: number;
  /** The workspace at the start. */
  files: Record<string, string>;
  turns: Turn[];
  facts: Fact[];
  prose(words: number): string;
}

/** A file as a list of functions, each a list of lines. */
interface Source {
  path: string;
  functions: string[][];
}

const BREAK = { share: 1 / 6, shortestS: 360, longestS: 7200 };
const WORKING_SET = 5;

const textOf = ({ functions }: Source): string => `${functions.flat().join("\n")}\n`;

/** A seeded chat with the shape of real work: short turns, mostly edits to a few files at a time, and breaks. */
export function makeTask({ seed, steps: length, plainLogs }: TaskShape): Task {
  const random = seeded(seed);
  const { prose, name, statement, func } = fillerOf(random);
  const facts: Fact[] = [];
  const files: Task["files"] = {
    "check.sh": `cat ".checks/$1"\n! grep -q '^not ok' ".checks/$1"\n`,
    ".gitignore": ".checks\n",
  };
  /** The files that have been read or written, the latest last. */
  const known: Source[] = [];

  function plant(kind: FactKind, ...phrasings: string[]): string {
    const topic = `${random.pick(AREAS)} ${random.pick(PARTS)} ${random.pick(PARTS)}`;
    const value = `v${random.code()}`;
    const line = random.pick(phrasings).replace("TOPIC", topic).replace("VALUE", value);
    facts.push({ kind, topic, value, line });
    return line;
  }
  const sometimes = (share: number, make: () => string) => (random.next() < share ? ` ${make()}` : "");
  const rule = () =>
    plant("rule", "Keep the TOPIC named VALUE.", "and don't touch VALUE in the TOPIC", "The TOPIC must stay on VALUE.");
  const decision = () =>
    plant(
      "decision",
      "I'll go with VALUE for the TOPIC.",
      "VALUE suits the TOPIC better.",
      "The TOPIC now uses VALUE.",
    );

  function newSource(functions: number): Source {
    const path = `src/${random.pick(AREAS)}/${random.pick(PARTS)}-${random.code()}.js`;
    const source = { path, functions: times(functions, () => func(random.skewed(9, 3, 30))) };
    known.push(source);
    return source;
  }

  /** Mostly one of the files being worked on, now and then one from long ago. */
  function earlierSource(): Source {
    const among = random.next() < 0.85 ? known.slice(-WORKING_SET) : known;
    const source = random.pick(among);
    known.push(...known.splice(known.indexOf(source), 1));
    return source;
  }

  function changed({ path }: Source): void {
    if (!facts.some(({ value }) => value === path))
      facts.push({ kind: "edit", topic: path.replace(/.*\//, ""), value: path, line: `Changed ${path}` });
  }

  function open(): Call {
    const source = newSource(random.skewed(9, 3, 40));
    files[source.path] = textOf(source);
    return { tool: "read", path: source.path };
  }

  function readAgain(): Call {
    const { path, functions } = earlierSource();
    const range = { offset: random.int(1, Math.max(1, functions.flat().length - 30)), limit: random.int(15, 50) };
    return { tool: "read", path, range: random.next() < 0.85 ? range : undefined };
  }

  function edit(): Call {
    const source = earlierSource();
    const at = random.int(0, source.functions.length - 1);
    const before = source.functions[at] as string[];
    const kept = before.slice(1, -1).filter(() => random.next() < 0.7);
    const after = func(random.skewed(5, 1, 30)).toSpliced(1, 0, ...kept);
    const functions = random.next() < 0.3 ? [after, func(random.skewed(9, 3, 30))] : [after];
    source.functions.splice(at, 1, ...functions);
    changed(source);
    return { tool: "edit", path: source.path, before: before.join("\n"), after: functions.flat().join("\n") };
  }

  function write(): Call {
    const source = newSource(random.skewed(5, 2, 15));
    changed(source);
    return { tool: "write", path: source.path, content: textOf(source) };
  }

  function run(lines: string[], needed: string[] = []): Call {
    const id = random.code();
    const last = `finished ${id}`;
    const output = `${[...lines, last].join("\n")}\n`;
    files[`.checks/${id}`] = output;
    return { tool: "run", command: `sh check.sh ${id}`, output, needed: [...needed, last] };
  }

  function test(): Call {
    const passing = () => `${plainLogs ? "in" : "ok"} ${random.int(1, 999)} - ${name()} ${prose(4)}`;
    const lines = times(random.skewed(30, 5, 300), passing);
    const failures = random.next() < 0.4 ? [plant("detail", "not ok - TOPIC timed out, trace VALUE")] : [];
    return run(lines.toSpliced(random.int(0, lines.length), 0, ...failures), failures);
  }

  /** Such as a search, a diff or a compiler's complaints, where no line is routine. */
  const inspect = (): Call => run(times(random.skewed(7, 1, 80), () => `${random.int(1, 400)}:${statement()}`));

  const mix = Object.values({
    open: times(3, () => open),
    readAgain: times(14, () => readAgain),
    edit: times(42, () => edit),
    write: times(2, () => write),
    test: times(12, () => test),
    inspect: times(27, () => inspect),
  }).flat();

  function step(): Step {
    const before = facts.length;
    const say = `${prose(random.skewed(12, 3, 80))}.${sometimes(0.06, decision)}`;
    const call = (known.length > 0 ? random.pick(mix) : open)();
    return { call, say, think: prose(random.skewed(25, 3, 300)), facts: facts.slice(before) };
  }

  const turns: Turn[] = [];
  for (let left = length; left > 0; left -= turns.at(-1)?.steps.length ?? 0) {
    const before = facts.length;
    const away = turns.length > 0 && random.next() < BREAK.share;
    const breakS = away ? Math.round(BREAK.shortestS * (BREAK.longestS / BREAK.shortestS) ** random.next()) : 0;
    const prompt = `${prose(random.skewed(18, 2, 200))}.${sometimes(0.3, rule)}`;
    const answer = `${prose(random.skewed(45, 5, 300))}.${sometimes(0.15, decision)}`;
    const spoken = facts.slice(before);
    turns.push({ breakS, prompt, answer, facts: spoken, steps: times(Math.min(left, random.skewed(5, 1, 40)), step) });
  }
  return { seed, files, turns, facts, prose };
}
