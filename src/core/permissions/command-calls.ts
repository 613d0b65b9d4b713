import {
  type Assignment,
  type ParsedScript,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";
import { shellKind } from "../workspace/shell-kind";

/** The words of one program's call, leading assignments included. Undefined for one that only the shell can work out. */
export type Call = (string | undefined)[];

const MAX_CHARACTERS = 20_000;
/** What PowerShell, cmd and fish all read as plain words. */
const PLAIN_WORDS = /^[\w ./:=+-]+$/;

class NotUnderstood extends Error {}

/** Every call that a command line makes. Undefined if it does anything else, such as write to a file, or cannot be parsed. */
export function callsOf(line: string, shell: string): Call[] | undefined {
  if (line.length > MAX_CHARACTERS || /[^\P{Cc}\t\n]/u.test(line)) return undefined;
  if (shellKind(shell) !== "posix") return PLAIN_WORDS.test(line) ? [line.trim().split(/ +/)] : undefined;
  const calls: Call[] = [];
  try {
    visitScript(parse(line), calls);
  } catch {
    return undefined;
  }
  return calls.length > 0 ? calls : undefined;
}

function visitScript(script: ParsedScript | undefined, calls: Call[]): void {
  if (!script || script.errors?.length) throw new NotUnderstood();
  for (const statement of script.commands) visit(statement, calls);
}

/** Names the syntax that it understands, so that anything new asks. */
function visit(node: SyntaxNode, calls: Call[]): void {
  switch (node.type) {
    case "Statement":
      visit(node.command, calls);
      return;
    case "Subshell":
    case "BraceGroup":
      visit(node.body, calls);
      return;
    case "AndOr":
    case "Pipeline":
    case "CompoundList":
      for (const command of node.commands) visit(command, calls);
      return;
    case "Command": {
      if (!node.name || !node.redirects.every(isHarmless)) throw new NotUnderstood();
      const assignments = node.prefix.filter((item) => item.type === "Assignment");
      calls.push([...assignments, node.name, ...node.args].map((word) => literalOf(word, calls)));
      return;
    }
    default:
      throw new NotUnderstood();
  }
}

/** Joining two streams, or discarding one. */
function isHarmless(redirect: Redirection): boolean {
  if (redirect.type !== "Redirect" || redirect.descriptor?.type === "FileDescriptorVariable") return false;
  const target = redirect.target?.text ?? "";
  // Not `&>`: dash reads it as the end of a command, and runs the words after it.
  return redirect.operator === ">&"
    ? /^[12]$/.test(target)
    : /^[<>]+$/.test(redirect.operator) && target === "/dev/null";
}

function literalOf(word: Word | Assignment, calls: Call[]): string | undefined {
  if (word.type === "Word")
    return (word.parts ?? []).map((part) => isLiteral(part, calls)).every(Boolean) ? word.value : undefined;
  if (word.index || word.append || word.value.type !== "Word") throw new NotUnderstood();
  const value = literalOf(word.value, calls);
  return value === undefined ? undefined : `${word.name}=${value}`;
}

function isLiteral(part: WordPart, calls: Call[]): boolean {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
      return true;
    case "DoubleQuoted":
      return part.parts.map((inner) => isLiteral(inner, calls)).every(Boolean);
    case "CommandExpansion":
      visitScript(part.script, calls);
      return false;
    case "Glob":
    case "BraceExpansion":
      for (const inner of part.parts ?? []) isLiteral(inner, calls);
      return false;
    case "SimpleExpansion":
      return false;
    case "ParameterExpansion":
      // Subscripts and operators can run commands that are hidden in a variable's value.
      if (/^\$\{\w+\}$/.test(part.text)) return false;
      throw new NotUnderstood();
    default:
      throw new NotUnderstood();
  }
}
