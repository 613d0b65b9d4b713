import { t } from "@vscode/l10n";
import type { JSONPath, ParseError } from "jsonc-parser";
import * as z from "zod/mini";
import { lineAt } from "../tools/lines";
import type { Complain } from "./project-files";

/** A JSON file that is read piece by piece, so that one bad entry does not spoil the others. */
export interface JsonConfig {
  /** The value at `path`. Undefined if there is none, or, with a complaint, if it does not fit. */
  get<Value>(path: JSONPath, schema: z.ZodMiniType<Value>): Value | undefined;
  complain(path: JSONPath, problem: string): void;
  lineOf(path: JSONPath): number;
}

/** Text, which people also write as a number or a boolean. */
export const Word = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));

/** For a line that the user approves: quoted unless it is plainly one word. */
export const quoted = (text: string): string => (/^[\w@./:${}-]+$/.test(text) ? text : JSON.stringify(text));

/** Comments and trailing commas are allowed. Undefined, with a complaint, on a syntax error. */
export async function parseJsonConfig(text: string, complain: Complain): Promise<JsonConfig | undefined> {
  const recovered = await recoverJsonConfig(text, complain);
  return recovered?.damaged ? undefined : recovered?.config;
}

/** Also gives what can be read of a file with a syntax error. */
export async function recoverJsonConfig(text: string, complain: Complain) {
  const { parseTree, findNodeAtLocation, getNodeValue, printParseErrorCode } = await import("jsonc-parser");
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
    complain(lineAt(text, error.offset), t("This is not valid JSON: {0}.", words.toLowerCase()));
  }
  if (!tree) return undefined;
  if (tree.type !== "object") {
    if (!error) complain(lineAt(text, tree.offset), t("The file must hold a JSON object."));
    return undefined;
  }
  const offsetOf = (path: JSONPath): number =>
    findNodeAtLocation(tree, [...path])?.offset ?? offsetOf(path.slice(0, -1));
  const lineOf = (path: JSONPath) => lineAt(text, offsetOf(path));
  const complainAt = (path: JSONPath, problem: string) => error || complain(lineOf(path), problem);
  const config: JsonConfig = {
    lineOf,
    complain: complainAt,
    get(path, schema) {
      const node = findNodeAtLocation(tree, [...path]);
      if (!node) return undefined;
      const { data, error } = schema.safeParse(getNodeValue(node));
      const [issue] = error?.issues ?? [];
      if (issue) {
        const at = [...path, ...(issue.path as JSONPath)];
        complainAt(at, describe(issue, at.join(".")));
      }
      return data;
    },
  };
  return { config, damaged: error !== undefined };
}

function describe(issue: z.core.$ZodIssue, field: string): string {
  if (issue.code === "invalid_value") return t("{0} must be one of: {1}.", field, issue.values.join(", "));
  if (issue.code !== "invalid_type") return t("{0} does not have a usable value.", field);
  return t("{0} must be a JSON {1}.", field, issue.expected === "record" ? "object" : issue.expected);
}
