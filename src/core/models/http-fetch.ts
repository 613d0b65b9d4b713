import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { t } from "@vscode/l10n";
import { codeOf } from "../base/errors";
import { proxyError, routeTo } from "./proxy";

const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** The largest delay that a timer takes, for an SDK whose own timing is not wanted. */
export const NEVER_MS = 2 ** 31 - 1;

export const isHangUp = (error: unknown): boolean => ["ECONNRESET", "EPIPE"].includes(codeOf(error) ?? "");

function send(url: URL, options: http.RequestOptions, body: unknown): Promise<http.IncomingMessage> {
  const { signal } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let answered = false;
    const request = (url.protocol === "https:" ? https : http).request(url, options, (incoming) => {
      answered = true;
      resolve(incoming);
    });
    // A request that still waits for its tunnel does not report being aborted.
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    request.on("close", () => signal?.removeEventListener("abort", abort));
    request.on("proxyConnect", ({ statusCode }: { statusCode?: number }) => {
      if (statusCode && statusCode !== 200) reject(proxyError(t("the proxy answered with status {0}", statusCode)));
    });
    request.on("error", (error) => {
      // The server closed a kept connection just as it was used again, as llama.cpp does after every stream.
      if (!answered && request.reusedSocket && isHangUp(error)) resolve(send(url, options, body));
      else reject(error);
    });
    request.end(body ?? undefined);
  });
}

/**
 * `fetch` on `node:http`, for a body of text or bytes. Unlike Node's own it uses the machine's proxy and certificates,
 * does not copy the body, and waits for as long as `signal` allows. It follows no redirect, so a key goes to one
 * origin only, and it neither asks for compression nor undoes it.
 */
export async function httpFetch(address: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address instanceof Request ? address.url : address);
  const options = {
    ...(await routeTo(url)),
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    signal: init.signal ?? undefined,
  };
  const incoming = await send(url, options, init.body);
  const status = incoming.statusCode ?? 0;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (!STATUSES_WITHOUT_BODY.includes(status))
    return new Response(Readable.toWeb(incoming) as ReadableStream, { status, headers });
  incoming.resume();
  return new Response(null, { status, headers });
}
