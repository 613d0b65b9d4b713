import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Incoming {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  body: string;
  json(value: unknown, status?: number): true;
}

/**
 * An MCP server that gives `results` by method, whether or not the protocol allows them: the SDK's server would not.
 * `before` may answer a request itself, and then gives true.
 */
export async function serveResults(results: Record<string, unknown>, before?: (incoming: Incoming) => boolean) {
  const http = createServer(async (request, response) => {
    const json = (value: unknown, status = 200) => {
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
      return true as const;
    };
    const [url, body] = [new URL(request.url ?? "", `http://${request.headers.host}`), await text(request)];
    if (before?.({ request, response, url, body, json })) return;
    if (request.method !== "POST") return response.writeHead(url.pathname === "/mcp" ? 405 : 404).end();
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return response.writeHead(202).end();
    const capabilities = Object.fromEntries(Object.keys(results).map((name) => [name.split("/")[0], {}]));
    const initialize = { ...params, capabilities, serverInfo: { name: "small", version: "1" } };
    json({ jsonrpc: "2.0", id, result: { initialize, ...results }[method as "initialize"] });
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
}

export const oneTool = (result: object) => ({
  "tools/list": { tools: [{ name: "go", inputSchema: { type: "object" } }] },
  "tools/call": result,
});
