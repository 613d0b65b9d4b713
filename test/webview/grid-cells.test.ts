import * as fc from "fast-check";
import { expect, it } from "vitest";
import { CATEGORIES, type Usage } from "../../src/core/context/usage";
import { portionsOf } from "../../webview/context/grid-cells";

it("fills the context grid exactly and in proportion, hiding nothing that takes room", () => {
  const sizes = fc.array(fc.oneof(fc.nat(3), fc.nat(60_000)), { minLength: 8, maxLength: 8 });
  return fc.assert(
    fc.property(sizes, (counts) => {
      const tokens = counts.reduce((sum, count) => sum + count);
      const categories = Object.fromEntries(CATEGORIES.map((name, at) => [name, counts[at]])) as Usage["categories"];
      const portions = portionsOf({ categories, tokens, window: 150_000, reserve: 32_000 }, 200);
      const whole = Math.max(tokens, 150_000) + 32_000;
      expect(portions.reduce((sum, { cells }) => sum + cells, 0)).toBe(200);
      for (const portion of portions) {
        expect(portion.cells > 0).toBe(portion.tokens > 0);
        // The small ones take their single cells from the large.
        expect(Math.abs(portion.cells - (200 * portion.tokens) / whole)).toBeLessThan(5);
      }
    }),
    { seed: 1 },
  );
});
