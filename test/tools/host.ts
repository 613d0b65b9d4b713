// A stand-in for the editor or the command line, which a test can kill: it runs the command in its argument.
import { startShell } from "../../src/core/workspace/shell";

startShell(process.argv[2] ?? "", { cwd: process.cwd(), shell: "/bin/sh" }, (text) => process.stdout.write(text));
process.stdin.on("data", () => process.exit());
