// A stand-in for the editor or the command line, which a test can kill or suspend.
// It runs the command in its first argument. With a time-out in its second, it says whether that was kept.
import { settlesWithin } from "../../src/core/workspace/process-wait";
import { startProcess } from "../../src/core/workspace/runner";
import { inShell } from "../../src/core/workspace/shell";

const [command = "", timeout] = process.argv.slice(2);
const { stdout, exited } = startProcess(...inShell(command, { cwd: process.cwd(), shell: "/bin/sh" }));
stdout.pipe(process.stdout);
if (timeout)
  void settlesWithin(exited, Number(timeout)).then((kept) => process.stderr.write(kept ? "in time" : "late"));
else process.stdin.on("data", () => process.exit());
