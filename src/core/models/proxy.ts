// How a request leaves this machine: through which proxy, and trusting which certificates. Both are chosen as curl does.
import { readFileSync } from "node:fs";
import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";
import tls from "node:tls";
import { t } from "@vscode/l10n";

interface Route {
  agent?: Agent;
  secureContext?: tls.SecureContext;
}

let hostRoutes = false;
const agents = new Map<string, Agent>();
const contexts = new Map<string, tls.SecureContext>();

/** VS Code wraps `node:http` with its own proxy settings and the system's certificates, which ours would displace. */
export function leaveRoutingToHost(): void {
  hostRoutes = true;
}

const variable = (name: string): string | undefined =>
  process.env[name]?.trim() || process.env[name.toUpperCase()]?.trim() || undefined;

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

/** Whether the host of `url` is an address in one of these ranges, such as `10.0.0.0/8`. */
function inRanges(url: URL, ranges: string[]): boolean {
  const host = unbracketed(url.hostname);
  const family = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const list = new BlockList();
  for (const [network = "", bits] of ranges.map((range) => range.split("/"))) {
    const width = isIP(network) === 6 ? 128 : 32;
    const prefix = Number(bits ?? width);
    if (isIP(network) && Number.isInteger(prefix) && prefix >= 0 && prefix <= width)
      list.addSubnet(network, prefix, family(network));
  }
  return isIP(host) > 0 && list.check(host, family(host));
}

const PRIVATE_RANGES = [
  "127.0.0.0/8",
  "10.0.0.0/8",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "100.64.0.0/10",
  "::1",
  "fc00::/7",
];

/** Whether `url` names this machine or one on the user's own network. */
export const isPrivateHost = (url: URL): boolean =>
  inRanges(url, PRIVATE_RANGES) || /^[\w-]+$|\.(local|localhost|lan|internal|ts\.net)$/.test(url.hostname);

function isExempt(url: URL): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const entries = (variable("no_proxy") ?? "").toLowerCase().split(/[\s,]+/);
  const hosts = entries.map((entry) => (isIP(entry) ? entry : unbracketed(entry.replace(new RegExp(`:${port}$`), ""))));
  const covers = (domain: string) => `.${url.hostname}`.endsWith(`.${domain.replace(/^\*?\./, "")}`);
  return hosts.includes("*") || inRanges(url, hosts) || hosts.filter(Boolean).some(covers);
}

/** The proxy that the environment names for `url`. Throws if it is not one that can be used. */
export function proxyFor(url: URL): URL | undefined {
  const name = `${url.protocol.slice(0, -1)}_proxy`;
  const given = variable(name) ?? variable("all_proxy")?.match(/^https?:.*/i)?.[0];
  if (hostRoutes || !given || isExempt(url)) return undefined;
  const address = given.includes("://") ? given : `http://${given}`;
  if (URL.canParse(address) && /^https?:/i.test(address)) return new URL(address);
  throw proxyError(t("{0} must be an http:// or https:// address", name.toUpperCase()));
}

export const proxyError = (message: string): Error => Object.assign(new Error(message), { code: "ERR_PROXY" });

function readIfThere(path: string | undefined): string[] {
  try {
    return path ? [readFileSync(path, "utf8")] : [];
  } catch {
    return [];
  }
}

/** Node's own authorities, the system's, and those that the environment names. */
function trustedContext(): tls.SecureContext {
  const named = ["NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "SSL_CERT_FILE"].map((name) => process.env[name]);
  let context = contexts.get(String(named));
  if (!context) {
    context = tls.createSecureContext({
      ca: [...tls.rootCertificates, ...tls.getCACertificates("system"), ...named.flatMap(readIfThere)],
    });
    contexts.set(String(named), context);
  }
  return context;
}

/** Options for `http.request` or `https.request`. */
export async function routeTo(url: URL): Promise<Route> {
  if (hostRoutes) return {};
  const secure = url.protocol === "https:";
  const route = secure ? { secureContext: trustedContext() } : {};
  const proxy = proxyFor(url);
  if (!proxy) return route;
  const key = `${url.protocol} ${proxy.href}`;
  if (!agents.has(key)) {
    const options = { keepAlive: true, ...(proxy.protocol === "https:" && { secureContext: trustedContext() }) };
    const agent = secure
      ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, options)
      : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, options);
    agents.set(key, agent);
  }
  return { ...route, agent: agents.get(key) };
}
