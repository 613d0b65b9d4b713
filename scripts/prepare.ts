// npm runs this before it packs the command line, and when it installs it from git.
import { basename } from "node:path";
import { build, ROOT } from "../esbuild.mjs";

// Without the flag, npm links the installed package to its temporary clone, deletes the clone and reports success.
const { npm_config_global: global, npm_config_install_links: copies } = process.env;
if (global === "true" && copies !== "true" && basename(ROOT).startsWith("git-clone")) {
  console.error("To install globally from git, add --install-links: npm install --global --install-links URL");
  process.exit(1);
}
void build({ targets: ["cli"] });
