import { runBin } from "./run-bin";

// npm run test:llama
process.exitCode = runBin("vitest", ["run", "--mode", "llama", ...process.argv.slice(2)]) ? 0 : 1;
