import { resolve } from "node:path";

export const EVERYTHING_FOLDER = resolve("node_modules/@modelcontextprotocol/server-everything/dist");

/** The protocol's reference server over stdio, as an entry of .mcp.json. */
export const EVERYTHING = { command: process.execPath, args: [resolve(EVERYTHING_FOLDER, "index.js"), "stdio"] };
