import { memo } from "preact/compat";
import { useRef } from "preact/hooks";
import { elementsOf } from "./elements";
import { parser } from "./parser";
import { extend, NO_PIECES, type Piece } from "./pieces";

const PieceView = memo(({ source, continued }: Piece) => (
  <div class={continued ? "piece continued" : "piece"}>{elementsOf(parser.parse(source, {}))}</div>
));

/** While `streaming`, the text only grows, and only its open end is parsed again. */
export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const held = useRef(NO_PIECES);
  if (streaming) held.current = extend(text.length < held.current.length ? NO_PIECES : held.current, text);
  const { settled, open, length } = held.current;
  const pieces = [...settled, open];
  // A finished reply keeps its elements, and with them the user's selection, unless a block was cut in two.
  const usable =
    streaming ||
    (length === text.length &&
      pieces.map((piece) => piece.source).join("") === text &&
      !pieces.some((piece) => piece.continued));
  return (
    <div class="markdown">
      {(usable ? pieces : [{ source: text, continued: false }]).map((piece, at) => (
        <PieceView key={at} {...piece} />
      ))}
    </div>
  );
}
