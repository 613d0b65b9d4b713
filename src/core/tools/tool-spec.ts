import * as z from "zod/mini";
import type { ToolSpec } from "../models/messages";
import type { Tool } from "./tool";

/** Keywords that cost tokens in every request and tell the model nothing. */
function dropNoise({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  delete jsonSchema.propertyNames;
}

export function specOf({ name, description, input }: Tool): ToolSpec {
  const { $schema, ...schema } = z.toJSONSchema(input, { io: "input", override: dropNoise });
  return { name, description, input_schema: { ...schema, type: "object" } };
}
