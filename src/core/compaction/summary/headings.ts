import type { MemoryKind } from "../memory/items";

/** What stands under a heading: memory items of one kind, retirements, or prose. */
type Section = MemoryKind | "retired" | "prose";

/** Models translate the headings even when told not to. */
const NAMES: [Section, RegExp][] = [
  [
    "I",
    /^((standing |user )?instructions?|anweisungen|instru(ções|cciones)|指示(事項)?|指令|지시( 사항)?|инструкции)$/,
  ],
  ["retired", /^(retired( items)?|廃止(事項)?|撤回)$/],
  ["prose", /^(goals?|objectives?|objectifs?|objetivos?|ziele?|目標|目的|ゴール|目标|목표|цель)$/],
  [
    "D",
    /^((key |new |design )?decisions?( made)?|décisions?|decis(ões|iones|ioni)|entscheidungen|決定(事項)?|决[定策]|결정( 사항)?|решения)$/,
  ],
  [
    "P",
    /^((new )?((open|unresolved|unsolved|known) )?(problems?|issues?)|open questions?|problèmes .*|problemas .*|problemi aperti|offene .*|未解[決决].*|課題|미해결.*|открытые проблемы)$/,
  ],
  ["prose", /^(files?( changed| and code)?|fichiers|arquivos|archivos|dateien|ファイル|文件|파일|файлы)$/],
  [
    "prose",
    /^(current (work|state|status)|travail .*|trabalho atual|trabajo actual|aktuelle .*|現在の.*|当前.*|현재.*|текущая работа)$/,
  ],
  [
    "prose",
    /^(next( steps?)?|prochaines étapes|próximos pas+os|nächste schritte|次の.*|下一步.*|다음 단계|следующие шаги)$/,
  ],
];

export interface Heading {
  /** 7 for one that is only bold, or a bare name. */
  level: number;
  /** It is a Markdown heading. */
  marked?: boolean;
  section?: Section;
  /** Text after the heading on its own line. */
  rest: string;
}

const BARE_LEVEL = 7;

function sectionNamed(title: string): Section | undefined {
  const name = title
    .toLowerCase()
    .replace(/[(（].*?[)）]/g, "")
    .replace(/^[^\p{L}]+|[^\p{L}]+$/gu, "");
  return NAMES.find(([, pattern]) => pattern.test(name))?.[0];
}

export function headingOf(line: string): Heading | undefined {
  const [, hashes, title = ""] = /^ {0,3}(#{1,6})\s+(.*)$/.exec(line) ?? [];
  if (hashes) return { level: hashes.length, marked: true, section: sectionNamed(title), rest: "" };
  const [, bold = "", rest = ""] = /^(?:\d+\.\s*)?(?:\*\*|__)(.{1,60}?)(?:\*\*|__)[:：]?\s*(.*)$/.exec(line) ?? [];
  const bare = line.length <= 40 && !/^\s*[-*+•・]\s|^\s|[.。]$/.test(line) ? line : "";
  const section = sectionNamed(bold || bare);
  return section || (bold && !rest) ? { level: BARE_LEVEL, section, rest } : undefined;
}
