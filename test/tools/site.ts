import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished } from "vitest";

export type Page = (response: ServerResponse) => void;

export const typed =
  (type: string, body: string | Buffer, headers = {}): Page =>
  (response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(body);
export const movedTo =
  (location: string): Page =>
  (response) =>
    response.writeHead(302, { location }).end();

/** A web server on loopback, for the length of a test. */
export async function site(pages: Record<string, Page>) {
  const visits: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    visits.push(url);
    (pages[url] ?? (() => response.writeHead(404).end("No such page")))(response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, visits };
}
