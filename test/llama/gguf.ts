/** Just enough of GGUF version 3, little-endian, to write a model of 32-bit floats. */

export interface Tensor {
  name: string;
  /** Columns, then rows. */
  shape: [number] | [number, number];
  weight(column: number, row: number): number;
}

const ALIGNMENT = 32;
const TYPES = { u32: 4, i32: 5, f32: 6, bool: 7, string: 8, array: 9 };
const FLOAT_TENSOR = 0;

function written(size: number, write: (buffer: Buffer) => unknown): Buffer {
  const buffer = Buffer.alloc(size);
  write(buffer);
  return buffer;
}

const u32 = (value: number) => written(4, (buffer) => buffer.writeUInt32LE(value));
const u64 = (value: number) => written(8, (buffer) => buffer.writeBigUInt64LE(BigInt(value)));
const f32 = (value: number) => written(4, (buffer) => buffer.writeFloatLE(value));
const string = (text: string) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (parts: Buffer[]) => {
  const whole = Buffer.concat(parts);
  return Buffer.concat([whole], Math.ceil(whole.length / ALIGNMENT) * ALIGNMENT);
};

type Value = number | boolean | string | number[] | string[];

/** A whole number is unsigned, except in an array. */
function typed(value: Value): Buffer[] {
  if (typeof value === "string") return [u32(TYPES.string), string(value)];
  if (typeof value === "boolean") return [u32(TYPES.bool), Buffer.of(Number(value))];
  if (typeof value === "number")
    return Number.isInteger(value) ? [u32(TYPES.u32), u32(value)] : [u32(TYPES.f32), f32(value)];
  const items = value.map((item) => (typeof item === "string" ? string(item) : u32(item)));
  return [u32(TYPES.array), u32(typeof value[0] === "string" ? TYPES.string : TYPES.i32), u64(items.length), ...items];
}

export function gguf(metadata: Record<string, Value>, tensors: Tensor[]): Buffer {
  const fields = Object.entries(metadata);
  const header: Buffer[] = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(fields.length)];
  header.push(...fields.flatMap(([key, value]) => [string(key), ...typed(value)]));
  let offset = 0;
  const data = tensors.map(({ name, shape, weight }) => {
    header.push(string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(FLOAT_TENSOR), u64(offset));
    const [columns, rows = 1] = shape;
    const bytes = padded(
      Array.from({ length: columns * rows }, (_, at) => f32(weight(at % columns, Math.floor(at / columns)))),
    );
    offset += bytes.length;
    return bytes;
  });
  return Buffer.concat([padded(header), ...data]);
}
