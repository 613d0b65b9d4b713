import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

/**
 * The part of `fetch` that the SDK uses, on `node:http`. Unlike Node's own it does not copy the body, does not give
 * up on a slow local model after five minutes, and follows no redirect, so the key goes to one origin only.
 */
export function httpFetch(address: string, init: RequestInit & { headers: Record<string, string> }): Promise<Response> {
  const options = { method: init.method, headers: init.headers, signal: init.signal ?? undefined };
  return new Promise<http.IncomingMessage>((resolve, reject) => {
    (address.startsWith("https:") ? https : http).request(address, options, resolve).on("error", reject).end(init.body);
  }).then((incoming) => {
    const status = incoming.statusCode ?? 0;
    const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (!STATUSES_WITHOUT_BODY.includes(status))
      return new Response(Readable.toWeb(incoming) as ReadableStream, { status, headers });
    incoming.resume();
    return new Response(null, { status, headers });
  });
}
