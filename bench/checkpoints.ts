// What checkpoints cost in time and storage: npx tsx bench/checkpoints.ts
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Chat } from "../src/core/chat/chat";
import { lockChat } from "../src/core/journal/lock";
import { Mirror } from "../src/core/workspace/checkpoints/mirror";
import { localHost, turn } from "../test/journal/local-host";
import { pathsUnder, withScratch } from "../test/stress/scratch";
import { call, startFakeApi } from "../test/support/fake-api";

const ROUNDS = 7;

async function ms(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

const megabytes = (folder: string): string =>
  (pathsUnder(folder).reduce((sum, path) => sum + statSync(path).blocks * 512, 0) / 1e6).toFixed(1);

async function snapshots(files: number, { home, workspace }: { home: string; workspace: string }): Promise<void> {
  for (let n = 0; n < files; n++) {
    const folder = join(workspace, `package-${Math.floor(n / 2500)}`, `module-${Math.floor(n / 50)}`);
    if (n % 50 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${n}.ts`), `export const value = ${n};\n`.repeat(20));
  }
  const config = ["user.name=Bench", "user.email=bench@example.com", "gc.auto=0"].flatMap((one) => ["-c", one]);
  const git = (...args: string[]) => execFileSync("git", [...config, ...args], { cwd: workspace, stdio: "ignore" });
  for (const args of [["init"], ["add", "-A"], ["commit", "-qm", "First"]]) git(...args);
  const mirror = new Mirror({
    home,
    root: workspace,
    chatId: "a",
    lock: lockChat,
    signal: new AbortController().signal,
  });
  const first = await ms(() => mirror.snapshot());
  const rounds: number[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    let tree = "";
    const status = await ms(() => git("status"));
    const unchanged = await ms(async () => ({ tree } = await mirror.snapshot()));
    appendFileSync(join(workspace, "package-0/module-0", `${round}.ts`), "// changed\n");
    rounds.push([status, unchanged, await ms(async () => mirror.differences(tree, (await mirror.snapshot()).tree))]);
  }
  const [status, unchanged, changed] = [0, 1, 2].map(
    (at) => rounds.map((one) => one[at] ?? 0).sort((a, b) => a - b)[ROUNDS >> 1],
  );
  console.log(`${files} files, in ms:`, { status, unchanged, changed, first }, `${megabytes(home)} MB`);
}

async function storage(how: "edit_file" | "run_command", folders: { home: string; workspace: string }): Promise<void> {
  const text = Array.from({ length: 20_000 }, (_, n) => `line ${n}: ${Math.sin(n)} ${Math.cos(n)}\n`).join("");
  writeFileSync(join(folders.workspace, "big.txt"), text);
  const api = await startFakeApi();
  const chat = Chat.create(localHost({ ...folders, url: api.url }));
  for (let n = 1; n <= 100; n++) {
    const [from, to] = [`line ${n * 190}:`, `edited ${n}:`];
    const script = `fs.writeFileSync('big.txt', fs.readFileSync('big.txt', 'utf8').replace('${from}', '${to}'))`;
    api.steps.push(
      call(
        how,
        how === "edit_file" ? { path: "big.txt", old_text: from, new_text: to } : { command: `node -e "${script}"` },
      ),
    );
    await turn(chat, "Change a line.");
  }
  const edited = statSync(join(folders.workspace, "big.txt")).size !== text.length;
  console.log(
    `100 turns that each change a line of a 1 MB file by ${how}:`,
    { edited },
    `${megabytes(folders.home)} MB`,
  );
  await Promise.all([chat.close(), api.close()]);
}

async function main(): Promise<void> {
  for (const how of ["edit_file", "run_command"] as const) await withScratch((folders) => storage(how, folders));
  for (const files of [1000, 100_000]) await withScratch((folders) => snapshots(files, folders));
}

void main();
