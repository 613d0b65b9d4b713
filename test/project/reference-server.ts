import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";
import { EVERYTHING_FOLDER } from "./everything";

export { EVERYTHING } from "./everything";

export const mcpJson = (mcpServers: object): string => JSON.stringify({ mcpServers }, null, 2);

/** The reference server over HTTP. Its own launcher listens on every interface; this one keeps to loopback. */
export async function serveEverything(kind: "http" | "sse") {
  const reference: { createServer(): { server: McpServer; cleanup(): void } } = await import(
    pathToFileURL(resolve(EVERYTHING_FOLDER, "server/index.js")).href
  );
  const headers: IncomingHttpHeaders[] = [];
  let session: StreamableHTTPServerTransport | SSEServerTransport | undefined;
  const cleanups: (() => void)[] = [];
  const begin = async (transport: NonNullable<typeof session>) => {
    const { server, cleanup } = reference.createServer();
    cleanups.push(cleanup);
    session = transport;
    await server.connect(transport);
  };
  const http = createServer(async (request, response) => {
    headers.push(request.headers);
    if (kind === "sse" && request.method === "GET") return begin(new SSEServerTransport("/messages", response));
    if (kind === "http" && !request.headers["mcp-session-id"])
      await begin(new StreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() }));
    if (session instanceof StreamableHTTPServerTransport) return session.handleRequest(request, response);
    if (session && request.url?.startsWith("/messages")) return session.handlePostMessage(request, response);
    response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  const stop = () => {
    for (const cleanup of cleanups.splice(0)) cleanup();
    http.close().closeAllConnections();
  };
  onTestFinished(stop);
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`,
    headers,
    stop,
    /** As after a restart. */
    forgetSession() {
      session = undefined;
    },
  };
}
