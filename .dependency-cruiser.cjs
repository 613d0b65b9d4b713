/** A folder of the core imports only from those before it, types included. */
const LAYERS =
  "base workspace models journal context tools permissions notes recall project compaction agent chat".split(" ");

/** @type {import("dependency-cruiser").IConfiguration} */
module.exports = {
  forbidden: [
    ...LAYERS.map((layer, at) => ({
      name: `layer-${layer}`,
      severity: /** @type {const} */ ("error"),
      from: { path: `^src/core/${layer}/` },
      to: { path: "^src/core/", pathNot: `^src/core/(${LAYERS.slice(0, at + 1).join("|")})/` },
    })),
    {
      name: "every-core-file-has-a-layer",
      severity: "error",
      from: {},
      to: { path: "^src/core/", pathNot: `^src/core/((${LAYERS.join("|")})/|(index|view)\\.ts$)` },
    },
    {
      name: "front-ends-use-one-entry",
      severity: "error",
      from: { path: "^src/(cli|extension)/" },
      to: { path: "^src/core/", pathNot: "^src/core/index\\.ts$" },
    },
    {
      name: "webview-uses-one-entry",
      severity: "error",
      from: { path: "^(webview/|src/protocol)" },
      to: { path: "^src/core/", pathNot: "^src/core/view\\.ts$" },
    },
    {
      name: "no-cycles",
      comment: "Types are erased, so only a cycle of values counts.",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
    {
      name: "core-knows-no-front-end",
      severity: "error",
      from: { path: "^src/core/" },
      to: { path: "^(src/(?!core/)|webview/)" },
    },
    {
      name: "front-ends-are-apart",
      severity: "error",
      from: { path: "^src/(cli|extension)/" },
      to: { path: "^(src/(cli|extension)|webview)/", pathNot: "^src/$1/" },
    },
    {
      name: "webview-knows-no-host",
      severity: "error",
      from: { path: "^(webview/|src/protocol)" },
      to: { path: "^src/(cli|extension)/" },
    },
    {
      name: "only-the-extension-imports-vscode",
      severity: "error",
      from: { pathNot: "^src/extension/" },
      to: { path: "^vscode$|/@types/vscode/" },
    },
    {
      name: "product-needs-no-tooling",
      severity: "error",
      from: {},
      to: { path: "^(test|bench|demo|scripts)/" },
    },
    {
      name: "own-imports-resolve",
      comment: "An import that is not followed would escape every other rule.",
      severity: "error",
      from: {},
      to: { couldNotResolve: true, path: "^\\." },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
  },
};
