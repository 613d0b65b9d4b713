// A stand-in for the editor or the command line, which a test can kill: it runs the command in its argument.
import { startProcess } from "../../src/core/workspace/runner";
import { inShell } from "../../src/core/workspace/shell";

startProcess(...inShell(process.argv[2] ?? "", { cwd: process.cwd(), shell: "/bin/sh" })).stdout.pipe(process.stdout);
process.stdin.on("data", () => process.exit());
