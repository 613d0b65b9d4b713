const filler = (length: number) => "q7Zp2Lx9Wk4Rb8Tn".repeat(20).slice(0, length);

/** Made-up secrets of the real shapes, assembled here so that no scanner takes this file for a leak. */
export const SECRETS = {
  Anthropic: `sk-ant-api03-${filler(93)}AA`,
  "Anthropic admin": `sk-ant-admin01-${filler(40)}`,
  OpenAI: `sk-proj-${filler(74)}${"T3Blb"}kFJ${filler(74)}`,
  GitHub: `ghp_${filler(36)}`,
  "GitHub fine-grained": `github_pat_${filler(82)}`,
  "AWS key id": `AKIA${filler(16).toUpperCase()}`,
  Slack: `xoxb-${"123456789012"}-${"1234567890123"}-${filler(24)}`,
  npm: `npm_${filler(36)}`,
  "private key": `-----BEGIN RSA ${"PRIVATE"} KEY-----\nMII${filler(61)}\n${filler(64)}\n${filler(64)}\n-----END RSA PRIVATE KEY-----`,
};

export const AWS_SECRET = filler(40);
