// A Jupyter notebook as text that the file tools can page and edit: each cell's source under a heading line.
import { randomUUID } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { parseJson } from "../base/json";
import { withLf } from "../workspace/text-file";
import { capOutput } from "./cap-output";

const OUTPUT_TOKENS = 500;
const HEADING = /^«(?:cell (\d+)|new cell): (code|markdown|raw)»$/;
const OUTPUT = "«output»";

export const NOTEBOOK_HELP =
  "notebook; edit_file works on this text. A line «new cell: code» or «new cell: markdown» starts a cell";
export const EMPTY_NOTEBOOK = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n';

const multiline = z.union([z.string(), z.array(z.string())]);
const outputSchema = z.object({
  text: z.optional(multiline),
  traceback: z.optional(z.array(z.string())),
  data: z.optional(z.record(z.string(), z.unknown())),
});
const cellSchema = z.object({
  cell_type: z.enum(["code", "markdown", "raw"]),
  source: multiline,
  outputs: z.optional(z.array(outputSchema)),
});
const notebookSchema = z.object({ cells: z.array(cellSchema), nbformat_minor: z.optional(z.number()) });

type Cell = z.infer<typeof cellSchema>;

interface Notebook {
  text: string;
  /** The file's JSON for an edited `text`. Cells that did not change keep their bytes. */
  save(text: string): Promise<string>;
}

/** Undefined for another kind of file, and for a notebook that cannot be shown faithfully as cells. */
export function openNotebook(path: string, json: string): Notebook | undefined {
  if (!/\.ipynb$/i.test(path)) return undefined;
  const notebook = notebookSchema.safeParse(parseJson(json)).data;
  if (!notebook || notebook.cells.some((cell) => sourceOf(cell).split("\n").some(isOurs))) return undefined;
  return { text: notebook.cells.map(cellText).join(""), save: (text) => saved(json, notebook, text) };
}

async function saved(json: string, notebook: z.infer<typeof notebookSchema>, text: string): Promise<string> {
  const { findNodeAtLocation, parseTree } = await import("jsonc-parser");
  const tree = parseTree(json);
  const list = tree && findNodeAtLocation(tree, ["cells"]);
  if (!list) throw new PlainError("The notebook has no list of cells.");
  const { cells, nbformat_minor: minorVersion = 0 } = notebook;
  const stored = (list.children ?? []).map(({ offset, length }) => json.slice(offset, offset + length));
  const [, eol = "\n", indent = " "] = /(\r?\n)([ \t]+)/.exec(json) ?? [];
  const cellBreak = eol + indent.repeat(2);

  function cellJson({ index, type, source }: EditedCell): string {
    const [old, raw] = [cells[index], stored[index]];
    if (old && raw && old.cell_type === type && sourceOf(old) === source) return raw;
    // Ids came with version 4.5 of the format, and are invalid before it.
    const fresh = { ...(minorVersion >= 5 && { id: randomUUID().slice(0, 8) }), metadata: {} };
    const cell = {
      cell_type: type,
      ...(raw ? JSON.parse(raw) : fresh),
      source: source.match(/[^\n]*\n|[^\n]+/g) ?? [],
    };
    // The old output is not that of the new code.
    const run = type === "code" ? { execution_count: null, outputs: [], attachments: undefined } : NOT_CODE;
    return JSON.stringify({ ...cell, cell_type: type, ...run }, null, indent).replaceAll("\n", cellBreak);
  }

  const edited = parseCells(text).map(cellJson);
  if (edited.length === stored.length && edited.every((cell, index) => cell === stored[index]))
    throw new PlainError("No cell's source would change. Output cannot be edited.");
  const array = `[${edited.map((cell) => cellBreak + cell).join(",")}${eol}${indent}]`;
  return json.slice(0, list.offset) + array + json.slice(list.offset + list.length);
}

const NOT_CODE = { execution_count: undefined, outputs: undefined };

const isOurs = (line: string): boolean => line === OUTPUT || HEADING.test(line);

const joined = (text: unknown): string => withLf([text ?? ""].flat().join(""));

const sourceOf = (cell: Cell): string => joined(cell.source);

function cellText(cell: Cell, index: number): string {
  const outputs = (cell.outputs ?? []).map(outputText).join("\n");
  const shown = capOutput(outputs, OUTPUT_TOKENS, "search the file for the rest").replace(/^«/gm, " «");
  return `«cell ${index + 1}: ${cell.cell_type}»\n${sourceOf(cell)}\n${shown ? `${OUTPUT}\n${shown}\n` : ""}`;
}

function outputText({ text, traceback, data = {} }: z.infer<typeof outputSchema>): string {
  const others = Object.keys(data).filter((type) => type !== "text/plain");
  const plain = joined(text ?? traceback?.join("\n") ?? data["text/plain"]);
  return `${stripVTControlCharacters(plain).trimEnd()}${others.length > 0 ? ` [${others.join(", ")}]` : ""}`;
}

/** `index` is the cell's place in the stored notebook, or -1 if it is new. */
interface EditedCell {
  index: number;
  type: string;
  source: string;
}

function parseCells(text: string): EditedCell[] {
  const cells: (Omit<EditedCell, "source"> & { lines: string[] })[] = [];
  const used = new Set<number>();
  let inOutput = false;
  for (const line of text ? withLf(text).replace(/\n$/, "").split("\n") : []) {
    const [, number, type] = HEADING.exec(line) ?? [];
    const cell = cells.at(-1);
    if (type) {
      const index = Number(number ?? 0) - 1;
      // A copy of a cell must not share its id.
      cells.push({ index: used.has(index) ? -1 : index, type, lines: [] });
      used.add(index);
      inOutput = false;
    } else if (line === OUTPUT) inOutput = true;
    else if (/«(?:new cell|cell \d+):/.test(line) && !inOutput)
      throw new PlainError("A cell's heading must be a line of its own, such as «new cell: code».");
    else if (inOutput) continue;
    else if (cell) cell.lines.push(line);
    else if (line) throw new PlainError("Text above the first cell needs a heading, such as «new cell: code».");
  }
  return cells.map(({ lines, ...cell }) => ({ ...cell, source: lines.join("\n") }));
}
