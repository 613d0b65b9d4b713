import { cp, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createVSIX, listFiles, PackageManager } from "@vscode/vsce";
import { build, ROOT } from "../esbuild.mjs";

/** Packages an extension whose folder is already built. */
export async function packageFolder(folder: string, vsix: string): Promise<void> {
  const { repository } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  await createVSIX({
    cwd: folder,
    packagePath: resolve(vsix),
    dependencies: false,
    allowMissingRepository: true,
    // The Marketplace shows the README's pictures only from the repository's address.
    rewriteRelativeLinks: Boolean(repository),
    skipLicense: true,
  });
}

/** Gives the packaged files. It builds in a staging folder, so that nothing stale in dist/ is among them. */
export async function packageCarryover(vsix: string): Promise<string[]> {
  const staging = await mkdtemp(join(tmpdir(), "carryover-vsix-"));
  try {
    const files = await listFiles({ cwd: ROOT, packageManager: PackageManager.None });
    for (const file of [...files, ".vscodeignore"])
      if (!file.startsWith("dist/")) await cp(join(ROOT, file), join(staging, file));
    await build({ targets: ["extension", "webview"], outdir: join(staging, "dist") });
    await packageFolder(staging, vsix);
    return await listFiles({ cwd: staging, packageManager: PackageManager.None });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}
