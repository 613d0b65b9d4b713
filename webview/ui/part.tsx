import type { ComponentChildren } from "preact";

/** A titled part of a card or panel. */
export const Part = ({ title, note, children }: { title: string; note?: string; children: ComponentChildren }) => (
  <div class="part">
    <div class="part-head">
      <h2>{title}</h2>
      {note && <span class="hint">{note}</span>}
    </div>
    {children}
  </div>
);
