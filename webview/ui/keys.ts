const PROCESS_KEY_CODE = 229;

/** The key, unless it belongs to an input method. Safari ends the composition first, and leaves only the code. */
export const keyOf = (event: KeyboardEvent): string | undefined =>
  event.isComposing || event.keyCode === PROCESS_KEY_CODE ? undefined : event.key;

/** Keeps a key that was dealt with from the browser, from enclosing elements and from VS Code's own bindings. */
export function consume(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

/** Where an arrow key leads in a list that wraps around, or nothing for any other key. */
export function stepThrough(key: string | undefined, at: number, length: number): number | undefined {
  if (key === "ArrowDown") return (at + 1) % length;
  return key === "ArrowUp" ? (at + length - 1) % length : undefined;
}
