import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { codeOf } from "../base/errors";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

type Init = RequestInit & { headers: Record<string, string> };

export const isHangUp = (error: unknown): boolean => ["ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");

function send(address: string, init: Init): Promise<http.IncomingMessage> {
  const options = { method: init.method, headers: init.headers, signal: init.signal ?? undefined };
  return new Promise((resolve, reject) => {
    let answered = false;
    const request = (address.startsWith("https:") ? https : http).request(address, options, (incoming) => {
      answered = true;
      resolve(incoming);
    });
    request.on("error", (error) => {
      // The server closed a kept connection just as it was used again, as llama.cpp does after every stream.
      if (!answered && request.reusedSocket && isHangUp(error)) resolve(send(address, init));
      else reject(error);
    });
    request.end(init.body);
  });
}

/**
 * The part of `fetch` that the SDK uses, on `node:http`. Unlike Node's own it does not copy the body, does not give
 * up on a slow local model after five minutes, and follows no redirect, so the key goes to one origin only.
 */
export async function httpFetch(address: string, init: Init): Promise<Response> {
  const incoming = await send(address, init);
  const status = incoming.statusCode ?? 0;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (!STATUSES_WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(incoming) as ReadableStream, { status, headers });
  incoming.resume();
  return new Response(null, { status, headers });
}
