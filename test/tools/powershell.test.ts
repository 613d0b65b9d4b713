import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/core/workspace/process-environment";
import { startProcess } from "../../src/core/workspace/runner";
import { chooseShell, hookShell, shellKind, systemProgram } from "../../src/core/workspace/shell-kind";
import { openProject, signal } from "../project/open-project";
import { tempFolder } from "../support/folder";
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

test.skipIf(POSIX)("on Windows, hooks get the bash beside git, and not one that is first on the PATH", () => {
  const folder = tempFolder({ "wsl/bash.exe": "", "Git/cmd/git.exe": "", "Git/bin/bash.exe": "" });
  vi.stubEnv("CLAUDE_CODE_GIT_BASH_PATH", undefined);
  vi.stubEnv("PATH", `${join(folder, "wsl")};${join(folder, "Git/cmd")}`);
  expect(hookShell("pwsh.exe")).toBe(join(folder, "Git/bin/bash.exe"));
});

test.skipIf(POSIX)("on Windows, an edit waits for a program that holds the file, or says that it does", async () => {
  const { call, disk, root } = toolsIn({ a: "old" });
  // Once told to, it lets go as soon as an edit is under way.
  const hold = `const file = fs.openSync("a"); fs.writeSync(1, "held");
    while (!fs.existsSync("go") || !fs.readdirSync(".").some((name) => name.endsWith(".tmp")));
    fs.closeSync(file)`;
  const holder = startProcess(process.execPath, ["-e", hold], { cwd: root });
  onTestFinished(() => holder.stop());
  await once(holder.stdout, "data");
  const edit = () => call("edit_file", { path: "a", old_text: "old", new_text: "new" });
  await expect(edit()).rejects.toThrow("another program is holding this file");
  writeFileSync(join(root, "go"), "");
  await edit();
  expect(disk("a")).toBe("new");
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
