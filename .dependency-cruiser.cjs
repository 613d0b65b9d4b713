/** @type {import("dependency-cruiser").IConfiguration} */
module.exports = {
  forbidden: [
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
