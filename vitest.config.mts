import { defineConfig } from "vitest/config";

/** These need a real llama-server, and run only through `npm run test:llama`. */
const LLAMA = "test/llama/**/*.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "llama" ? [LLAMA] : ["test/**/*.test.{ts,tsx}", `!${LLAMA}`],
    // The default leaves a core idle, and most tests wait for other processes.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}));
