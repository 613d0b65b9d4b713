import { digest, fingerprint, type Prompt } from "./prompt";
import { type Block, isThinking } from "./wire";

// A signature is `model.text.history.previous`: who wrote the block, what it says, what stood before it, and the
// thinking block before it. A redacted block holds the same in `data`.

const short = (...parts: string[]): string => digest(...parts).slice(0, 12);
const partsOf = (block: Block | undefined): string[] => (block?.signature ?? block?.data ?? "").split(".");
const linkTo = (block: Block | undefined): string => short(...partsOf(block));

/** False for a block that another model signed. */
export function readableBy(model: string): (thinking: Block) => boolean {
  const own = short(model);
  return (thinking) => partsOf(thinking).length !== 4 || partsOf(thinking)[0] === own;
}

/** The reply's blocks, with each thinking block bound to all that precedes it. */
export function sign<Reply extends Block>(model: string, prompt: Prompt, content: Reply[]): Reply[] {
  let { binding } = prompt;
  let previous = prompt.items.findLast(({ block }) => isThinking(block))?.block;
  return content.map((block) => {
    if (!isThinking(block)) {
      binding = digest(binding, fingerprint("assistant", block));
      return block;
    }
    const signature = [short(model), short(block.thinking ?? ""), binding.slice(0, 12), linkTo(previous)].join(".");
    const signed = { ...block, [block.type === "thinking" ? "signature" : "data"]: signature };
    previous = signed;
    return signed;
  });
}

/** Leaving out the oldest or newest thinking is allowed; a gap or an edited history is not. */
export function bindingFault(prompt: Prompt): string | undefined {
  const thoughts = prompt.items.filter(({ block }) => isThinking(block));
  for (const [at, { block, binding, path }] of thoughts.entries()) {
    const [, text, history, previous] = partsOf(block);
    const invalid = `${path}: Invalid \`signature\` in \`thinking\` block.`;
    if (!previous) return invalid;
    if (text !== short(block.thinking ?? ""))
      return `${path}: \`thinking\` or \`redacted_thinking\` blocks in the latest assistant message cannot be modified.`;
    if (history !== binding.slice(0, 12) || (at > 0 && previous !== linkTo(thoughts[at - 1]?.block)))
      return `${invalid} The block is bound to a different conversation.`;
  }
}
