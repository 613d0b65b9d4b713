export const PERMISSION_MODES = ["plan", "ask", "edits", "auto"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export type CacheLifetime = "5m" | "1h";

/** The editor's `carryover.*` settings and the command line's settings.json share these names. */
export interface Settings {
  model: string;
  effort: Effort | "default";
  /** Tried in order when the model is overloaded or unavailable. */
  fallbackModels: string[];
  /** Empty: the chat's own model, which reads the history from cache. */
  summaryModel: string;
  summariser: "prompt" | "server";
  /** `manual` turns off automatic reduction alone. */
  compaction: "automatic" | "manual" | "off";
  autocompact: string;
  autocompactByModel: Record<string, string>;
  /** 0: unset. */
  autocompactPercent: number;
  /** 0: ask the server. */
  contextLimit: number;
  maxReplyTokens: number;
  cacheLifetime: CacheLifetime;
  subagentCacheLifetime: CacheLifetime;
  maxSteps: number;
  /** US dollars in one turn. */
  maxSpend: number;
  permissionMode: PermissionMode;
  /** Commands that run without asking. */
  allow: string[];
  /** gitignore patterns that no file tool may touch. */
  ignore: string[];
  notesPath: string;
}

export const DEFAULT_SETTINGS: Settings = {
  model: "claude-opus-5-6",
  effort: "default",
  fallbackModels: [],
  summaryModel: "",
  summariser: "prompt",
  compaction: "automatic",
  autocompact: "auto",
  autocompactByModel: {},
  autocompactPercent: 0,
  contextLimit: 0,
  maxReplyTokens: 32_000,
  cacheLifetime: "5m",
  subagentCacheLifetime: "5m",
  maxSteps: 10_000,
  maxSpend: 500,
  permissionMode: "ask",
  allow: [],
  ignore: [
    ".env",
    ".env.*",
    "!.env.example",
    "!.env.sample",
    "!.env.template",
    "*.pem",
    "*.key",
    "*.p12",
    "id_rsa",
    "id_ecdsa",
    "id_ed25519",
  ],
  notesPath: "NOTES.md",
};
