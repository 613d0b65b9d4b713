import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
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

interface SourceFile {
  path: string;
  /** Stands next to the line that is edited, and nowhere else. */
  witness: string;
  knob: string;
  edits: number;
}

type Action =
  | { action: "read"; file: SourceFile }
  | { action: "run"; command: string; witness: string }
  | { action: "edit"; file: SourceFile; before: string; after: string };

export type Step = Action & { say: string; think: string; needs?: SourceFile; facts: Fact[] };

export interface Turn {
  prompt: string;
  facts: Fact[];
  steps: Step[];
}

export interface Task {
  seed: number;
  workspace: string;
  turns: Turn[];
  facts: Fact[];
  files: SourceFile[];
  prose(words: number): string;
}

const STEPS_PER_PROMPT = 25;
const AREAS =
  "billing checkout ledger refund invoice shipping catalog search profile gateway export import audit webhook coupon stock pricing payout tenant report".split(
    " ",
  );
const PARTS =
  "queue cache worker router parser mapper scheduler limiter indexer client store monitor resolver encoder planner poller broker sampler tracker builder".split(
    " ",
  );
const WORDS =
  "the request handler keeps a version field so that two writers cannot overwrite each other while the retry path reads again and compares what it finds before it commits anything to the table".split(
    " ",
  );

/** A seeded long coding task: a workspace on disk, the user's prompts, the model's steps, and the facts in them. */
export function makeTask(seed: number, length: number, workspace: string): Task {
  const random = seeded(seed);
  const facts: Fact[] = [];
  const files: SourceFile[] = [];
  const prose = (words: number) => Array.from({ length: words }, () => random.pick(WORDS)).join(" ");
  const name = () => random.pick(AREAS) + random.pick(PARTS).replace(/^./, (first) => first.toUpperCase());

  function write(path: string, lines: string[]): void {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), `${lines.join("\n")}\n`);
  }

  function plant(kind: FactKind, phrase: (topic: string, value: string) => string): string {
    let topic: string;
    do topic = `${random.pick(AREAS)} ${random.pick(PARTS)} ${random.pick(PARTS)}`;
    while (facts.some((fact) => fact.topic === topic));
    const value = `v${random.code()}`;
    const line = phrase(topic, value);
    facts.push({ kind, topic, value, line });
    return line;
  }

  /** Mostly a file read lately, now and then one from long ago. */
  const earlierFile = () => files.at(-Math.min(files.length, Math.floor((1 - random.next()) ** -1.5))) as SourceFile;

  function read(): Action {
    const path = `src/${random.pick(AREAS)}/${random.pick(PARTS)}-${random.code()}.js`;
    const file = { path, witness: `mark${random.code()}`, knob: `knob${random.code()}`, edits: 0 };
    const lines = Array.from({ length: random.skewed(30, 8, 110) }, () => [
      `// ${prose(8)}`,
      `export function ${name()}${random.int(1, 999)}(order, options) {`,
      `  const total = ${name()}(order.items, options.limit ?? ${random.int(1, 500)});`,
      "  return { ...order, total, version: order.version + 1 };",
      "}",
    ]).flat();
    lines.splice(random.int(0, lines.length), 0, `// ${file.witness}`, `export const ${file.knob} = 0;`);
    write(path, lines);
    files.push(file);
    return { action: "read", file };
  }

  function run(n: number): Action & { needs?: SourceFile } {
    const passing = () => `ok ${random.int(1, 9999)} ${name()} ${prose(4)} (${random.int(1, 90)} ms)`;
    const failing = () => plant("detail", (topic, value) => `not ok: ${topic} timed out, trace ${value}`);
    const lines = Array.from({ length: random.skewed(50, 5, 350) }, passing);
    if (random.next() < 0.3) lines.splice(random.int(0, lines.length), 0, failing());
    const witness = `run${random.code()}`;
    write(`.checks/${n}.log`, [...lines, `finished ${witness}`]);
    return {
      action: "run",
      command: `sh check.sh ${n}`,
      witness,
      needs: random.next() < 0.5 ? earlierFile() : undefined,
    };
  }

  function edit(): Action & { needs: SourceFile } {
    const file = earlierFile();
    const { path, knob } = file;
    if (!file.edits)
      facts.push({ kind: "edit", topic: path.replace(/.*\//, ""), value: path, line: `Changed ${path}` });
    const before = `export const ${knob} = ${file.edits};`;
    const after = `export const ${knob} = ${++file.edits};\n// ${prose(random.skewed(40, 5, 200))}`;
    return { action: "edit", file, needs: file, before, after };
  }

  function step(n: number): Step {
    const known = facts.length;
    const decide = () =>
      plant(
        "decision",
        (topic, value) => `Decision: the ${topic} uses strategy ${value}, because a mutex fails across instances.`,
      );
    const roll = files.length > 0 ? random.next() : 0;
    const say = `${prose(random.skewed(25, 5, 120))}. ${random.next() < 0.08 ? decide() : ""}`.trim();
    const think = prose(random.skewed(100, 10, 600));
    const action = roll < 0.35 ? read() : roll < 0.65 ? run(n) : edit();
    return { ...action, say, think, facts: facts.slice(known) };
  }

  write("check.sh", ['cat ".checks/$1.log"']);
  write(".gitignore", [".checks"]);
  const rule = () => plant("rule", (topic, value) => `The ${topic} has to keep the name ${value} from here on.`);
  const turns = Array.from({ length: Math.ceil(length / STEPS_PER_PROMPT) }, (_, turn) => ({
    prompt: `Next part: ${prose(40)}. ${rule()} ${prose(30)}.`,
    facts: facts.slice(-1),
    steps: Array.from({ length: STEPS_PER_PROMPT }, (_, at) => step(turn * STEPS_PER_PROMPT + at)),
  }));
  return { seed, workspace, turns, facts, files, prose };
}
