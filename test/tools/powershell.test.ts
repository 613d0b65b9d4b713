import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/core/workspace/process-environment";
import { startProcess } from "../../src/core/workspace/runner";
import { inShell } from "../../src/core/workspace/shell";
import { chooseShell, hookShell, shellKind, systemProgram } from "../../src/core/workspace/shell-kind";
import { openProject, signal } from "../project/open-project";
import { POSIX, toolsIn } from "./harness";

const SHELLS = [findProgram("pwsh"), systemProgram("WindowsPowerShell/v1.0/powershell.exe")].filter(
  (path) => path !== undefined && existsSync(path),
);
const NODE = `& '${process.execPath}'`;

afterEach(() => void vi.unstubAllEnvs());

test("the shell setting wins over the terminal's profile, and a profile that is no shell is passed over", () => {
  expect([chooseShell("/bin/zsh", "/bin/bash"), chooseShell(" ", "/bin/bash")]).toEqual(["/bin/zsh", "/bin/bash"]);
  for (const profile of ["C:\\Windows\\System32\\wsl.exe", "C:\\WINDOWS\\System32\\bash.exe", "/usr/bin/tmux"])
    expect(chooseShell("", profile)).toMatch(POSIX ? "/bin/sh" : /(pwsh|powershell)\.exe$/i);
  expect(chooseShell("", "C:\\Program Files\\Git\\bin\\bash.exe")).toContain("Git");
});

test.runIf(process.env.CARRYOVER_TEST_REQUIRE?.includes("powershell"))(
  "there is a PowerShell, so that the tests below run",
  () => {
    expect(SHELLS).not.toEqual([]);
  },
);

describe.each(SHELLS as string[])("in %s", (shell) => {
  const tools = (files = {}) => {
    vi.stubEnv("POWERSHELL_TELEMETRY_OPTOUT", "1");
    return toolsIn(files, { shell });
  };

  test.each([
    [`Write-Output "a ""b"" $(1 + 1)" 'c\\ $d' 日本語 # a comment`, /^a "b" 2\nc\\ \$d\n日本語\n\[exit 0\]$/],
    [`${NODE} -e 'process.exit(7)'`, /^\[exit 7\]$/],
    ["Get-Item missing", /missing.*\[exit 1\]$/s],
    ["Read-Host", /\[exit 1\]$/],
    // Stock Windows refuses a script unless the process has a policy of its own.
    ["./task.ps1", /^Bypass\n\[exit 4\]$/],
  ])("%s", async (command, output) => {
    const { text } = tools({ "task.ps1": "([Environment]::GetCommandLineArgs() -ceq 'Bypass'); exit 4" });
    expect(await text("run_command", { command })).toMatch(output);
  });

  // Wine's taskkill cannot end a tree.
  test.skipIf(!POSIX && process.env.WINEPREFIX)("Stop ends the program that it started", async () => {
    const stop = new AbortController();
    const command = `${NODE} -e 'console.log(process.pid); setInterval(Date, 1000)'`;
    const text = await tools().text("run_command", { command }, { signal: stop.signal, progress: () => stop.abort() });
    expect(text).toMatch(/^\d+\n\[stopped by the user\]$/);
    await expect.poll(() => tryKill(Number.parseInt(text, 10)), { timeout: 20_000 }).toBe(false);
  });

  test.skipIf(POSIX)("an edit waits for a program that holds the file, and says so if it does not let go", async () => {
    const { call, disk, root } = tools({ a: "old" });
    const hold = `$f = [IO.File]::Open('${join(root, "a")}', 'Open', 'Read', 'Read'); 'held'
      while (-not (Test-Path go)) { Start-Sleep -Milliseconds 20 }
      while (-not (Test-Path .carryover-*.tmp)) { Start-Sleep -Milliseconds 20 }
      $f.Close()`;
    const holder = startProcess(...inShell(hold, { cwd: root, shell }));
    onTestFinished(() => holder.stop());
    await once(holder.stdout, "data");
    const edit = () => call("edit_file", { path: "a", old_text: "old", new_text: "new" });
    await expect(edit()).rejects.toThrow("another program is holding this file");
    writeFileSync(join(root, "go"), "");
    await edit();
    expect(disk("a")).toBe("new");
  });

  test.runIf(shellKind(hookShell(shell)) === "posix")(
    "hooks still run in bash, unless they ask for PowerShell",
    async () => {
      const hooks = [
        { command: 'sh "$CLAUDE_PROJECT_DIR"/x.sh' },
        { command: "($input | ConvertFrom-Json).source", shell: "powershell" },
      ];
      const settings = JSON.stringify({ hooks: { SessionStart: [{ hooks }] } });
      const { project, host, root } = openProject({ ".claude/settings.json": settings, "x.sh": "echo sh | tee ran" });
      vi.spyOn(host.workspace, "shell", "get").mockReturnValue(shell);
      expect(await project.hooks.sessionStart("startup", signal)).toBe("sh\n\nstartup");
      expect(existsSync(join(root, "ran"))).toBe(true);
    },
  );
});

function tryKill(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
