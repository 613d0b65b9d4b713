import { PlainError } from "../base/errors";
import type { Tool } from "./tool";
import { specOf } from "./tool-spec";

interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
}

/** A call's input as its tool takes it. Throws a PlainError that says what is wrong. */
export function parseInput(tool: Tool, input: unknown): unknown {
  const strict = tool.input.safeParse(input);
  const parsed = strict.success ? strict : tool.input.safeParse(coerced(input, specOf(tool).input_schema));
  if (parsed.success) return parsed.data;
  throw new PlainError(`Bad input for ${tool.name}. ${parsed.error.issues.map(describe).join(" ")}`);
}

/** Models send "5" for 5, a list as its JSON, and null or "" for what they leave out. The meaning is plain, so it is taken. */
function coerced(given: unknown, { type, properties = {}, required = [], items = {} }: Schema): unknown {
  if (type === "string") return typeof given === "number" || typeof given === "boolean" ? String(given) : given;
  const value = type && typeof given === "string" ? fromJson(given) : given;
  if (Array.isArray(value)) return value.map((item) => coerced(item, items));
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([name, field]) => {
    const schema = Object.hasOwn(properties, name) ? properties[name] : undefined;
    if (!schema) return [name, field];
    const taken = coerced(field, schema);
    return [name, taken === null && !required.includes(name) ? undefined : taken];
  });
  return Object.fromEntries(fields);
}

function fromJson(text: string): unknown {
  const word = text.trim().toLowerCase();
  if (["", "null", "none", "undefined"].includes(word)) return null;
  try {
    return JSON.parse(word === "true" || word === "false" ? word : text);
  } catch {
    return text;
  }
}

interface Issue {
  path: PropertyKey[];
  message: string;
  expected?: string;
  values?: unknown[];
}

function describe({ path, message, expected, values }: Issue): string {
  const wanted = expected ?? values?.join(" or ");
  return `${path.join(".") || "input"}: ${wanted ? `expected ${wanted}` : `${message}; see the tool's schema`}.`;
}
