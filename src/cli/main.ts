#!/usr/bin/env node
import { version } from "../../package.json";

// Nothing else is loaded for --version.
const args = process.argv.slice(2);
if (args.length === 1 && args[0] === "--version") process.stdout.write(`${version}\n`);
else void import("./run").then(({ run }) => run(args, version));
