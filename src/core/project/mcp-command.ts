import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { estimateTokens } from "../base/tokens";
import { catalogueEntry, type ListedServer, type McpServers } from "./mcp-servers";
import { inputsOf } from "./mcp-variables";
import { noEffect, type SetupItem, sourceOf } from "./setup-report";

/** `/mcp`, and `/mcp enable|disable|login|logout NAME`. Gives the answer for the user. */
export async function mcpCommand(servers: McpServers, argument: string, signal: AbortSignal): Promise<string> {
  const [, verb = "", name] = /^(enable|disable|login|logout)\s+(.+)$/i.exec(argument.trim()) ?? [];
  if (!name && !/^(list)?$/i.test(argument.trim()))
    throw new PlainError(t("Use /mcp, or /mcp enable, disable, login or logout with a server's name."));
  if (name) {
    const found = (await servers.declared()).find(({ config }) => config.name.toLowerCase() === name.toLowerCase());
    if (!found) throw new PlainError(t("There is no MCP server {0}. /mcp lists them.", name));
    if (found.off) throw new PlainError(`${found.config.name}: ${found.off}`);
    const running = () => servers.named(found.config.name, signal);
    if (/login/i.test(verb))
      return t("Sign in to {0} in your browser: {1}", found.config.name, await (await running()).signIn(signal));
    if (/logout/i.test(verb)) await (await running()).signOut(signal);
    else await servers.switch(found, /enable/i.test(verb));
  }
  const lines = (await servers.settled(signal)).map((listed) => `${listed.config.name}: ${statusOf(listed).detail}`);
  return lines.join("\n") || t("There are no MCP servers. Add them in .mcp.json or .vscode/mcp.json.");
}

export function serverItem(listed: ListedServer): SetupItem {
  const { config, file, server } = listed;
  const faulty = server?.state.kind === "ready" ? [...server.state.connection.faulty.values()].flat() : [];
  const caveats = [
    noEffect(config.fieldsWithoutEffect),
    faulty.length > 0 && t("Left out, as the server describes them wrongly: {0}", faulty.join(", ")),
    server?.unset.size && t("Not set: {0}", [...server.unset].join(", ")),
  ];
  return {
    kind: "server",
    name: config.name,
    source: sourceOf(file, config.line),
    tokens: server && estimateTokens(catalogueEntry(server)),
    caveat: caveats.filter(Boolean).join(". ") || undefined,
    ...statusOf(listed),
  };
}

function statusOf({
  config,
  off,
  disabled,
  server,
}: ListedServer): Pick<SetupItem, "state" | "detail" | "log" | "action"> {
  const action = (label: string, verb: string) => ({ label, command: `/mcp ${verb} ${config.name}` });
  if (off) return { state: "off", detail: off };
  if (disabled) return { state: "off", detail: t("disabled"), action: action(t("Enable"), "enable") };
  const state = server?.state;
  switch (state?.kind) {
    case undefined:
      return { state: "waiting", detail: inputsOf(config)[0] ? t("needs your approval or input") : t("not approved") };
    case "starting":
      return { state: "starting", detail: t("starting") };
    case "signed-out":
      return { state: "waiting", detail: t("needs you to sign in"), action: action(t("Sign in"), "login") };
    case "failed":
      return {
        state: "failed",
        detail: t("failed. {0}", state.reason),
        log: state.log,
        action: action(t("Retry"), "enable"),
      };
    case "ready": {
      const detail = t("connected, {0} tools", state.connection.tools.length);
      return { state: "active", detail, action: action(t("Disable"), "disable") };
    }
  }
}
