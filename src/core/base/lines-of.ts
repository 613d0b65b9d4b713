const NEWLINE = 0x0a;

/** The lines of a stream, of which one at a time is in memory. Undefined stands for a line over `maxBytes`. */
export async function* linesOf(stream: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<Buffer | undefined> {
  let chunks: Buffer[] = [];
  let bytes = 0;
  const take = () => {
    const line = bytes > maxBytes ? undefined : Buffer.concat(chunks);
    [chunks, bytes] = [[], 0];
    return line;
  };
  for await (let chunk of stream) {
    while (chunk.length > 0) {
      const end = chunk.indexOf(NEWLINE);
      const part = end < 0 ? chunk : chunk.subarray(0, end);
      bytes += part.length;
      if (bytes <= maxBytes) chunks.push(part);
      if (end < 0) break;
      yield take();
      chunk = chunk.subarray(end + 1);
    }
  }
  if (bytes > 0) yield take();
}
