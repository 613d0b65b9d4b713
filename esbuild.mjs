import { cp, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as esbuild from "esbuild";

/** @typedef {"extension" | "cli" | "webview"} Target */

export const ROOT = dirname(fileURLToPath(import.meta.url));

/** @type {Record<Target, string>} */
const ENTRIES = { extension: "src/extension/extension.ts", cli: "src/cli/main.ts", webview: "webview/main.tsx" };
/** The extension runs on the Node and the Chromium of the oldest VS Code that it supports. */
const RUNTIMES = { extension: "node22", cli: "node26", webview: "chrome130" };

/**
 * Each target becomes `<outdir>/<target>.js`. What it reaches only through `import()` goes to `<outdir>/<target>/`.
 * @param {{ targets?: Target[], outdir?: string, debug?: boolean }} options
 */
export async function build({ targets = ["extension", "cli", "webview"], outdir = "dist", debug = false } = {}) {
  const folder = resolve(ROOT, outdir);
  await Promise.all(
    targets.map(async (target) => {
      if (!(target in ENTRIES)) throw new Error(`No target "${target}". Use ${Object.keys(ENTRIES).join(", ")}.`);
      await rm(join(folder, target), { recursive: true, force: true });
      await (target === "webview" ? buildForBrowser : buildForNode)({
        target: RUNTIMES[target],
        absWorkingDir: ROOT,
        entryPoints: { [target]: ENTRIES[target] },
        outdir: folder,
        chunkNames: `${target}/[name]-[hash]`,
        bundle: true,
        splitting: true,
        format: "esm",
        minify: !debug,
        sourcemap: debug && "inline",
        logLevel: "warning",
      });
    }),
  );
}

/**
 * esbuild splits only ES modules, so the chunks are turned into CommonJS afterwards: that starts faster than Node's
 * module loader, and lets any chunk require `vscode`.
 * @param {esbuild.BuildOptions} options
 */
async function buildForNode(options) {
  const { outputFiles, metafile } = await esbuild.build({
    ...options,
    platform: "node",
    external: ["vscode", "@vscode/ripgrep"],
    // Its main file hides its imports from bundlers.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    define: { "import.meta.url": "__filename" },
    write: false,
    metafile: true,
  });
  // A CommonJS package in a chunk of its own is exported as `default` alone, which would hide its named exports.
  const wrapped = Object.entries(metafile.outputs)
    .filter(([, { entryPoint }]) => entryPoint && metafile.inputs[entryPoint]?.format === "cjs")
    .map(([path]) => resolve(ROOT, path));
  await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const { code } = await esbuild.transform(text, {
        format: "cjs",
        supported: { "dynamic-import": false },
        minify: options.minify,
        sourcemap: options.sourcemap,
      });
      const unwrap = wrapped.includes(path) ? "module.exports=module.exports.default;" : "";
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, code + unwrap, { mode: code.startsWith("#!") ? 0o755 : 0o644 });
    }),
  );
}

/** @param {esbuild.BuildOptions & { outdir: string }} options */
async function buildForBrowser(options) {
  await esbuild.build({
    ...options,
    alias: { react: "preact/compat", "react-dom": "preact/compat", "react/jsx-runtime": "preact/jsx-runtime" },
  });
  for (const file of ["codicon.css", "codicon.ttf"])
    await cp(join(ROOT, "node_modules/@vscode/codicons/dist", file), join(options.outdir, file));
}

// node esbuild.mjs [--debug] [target...]
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const targets = /** @type {Target[]} */ (process.argv.slice(2).filter((word) => word !== "--debug"));
  build({ ...(targets.length > 0 && { targets }), debug: process.argv.includes("--debug") }).catch((error) => {
    // esbuild has printed its own errors.
    if (!error.errors) console.error(error.message);
    process.exitCode = 1;
  });
}
