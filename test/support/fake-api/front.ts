// The other protocols are fronts before the fake Messages API: each checks a request by its own rules, and passes it
// on. So scripts, token counts and overflows work the same behind all of them.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { sendJson } from "./respond";

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
}

export class Refused extends Error {
  constructor(
    readonly status: number,
    readonly body: object,
  ) {
    super(JSON.stringify(body));
  }
}

export interface Front {
  url: string;
  requests: Received[];
  /** What this front's own rules refused. */
  refusals: string[];
  close(): Promise<void>;
}

export async function startFront(
  answer: (request: Received, response: ServerResponse) => Promise<void>,
): Promise<Front> {
  const [requests, refusals]: [Received[], string[]] = [[], []];
  const server = createServer(async (incoming, response) => {
    try {
      const { method = "", url: path = "", headers } = incoming;
      const request = { method, path, headers, text: await text(incoming) };
      requests.push(request);
      await answer(request, response);
    } catch (error) {
      refusals.push(String(error));
      if (error instanceof Refused) sendJson(response, error.status, error.body);
      else response.destroy();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    refusals,
    close: () => new Promise((closed) => server.close(() => closed()).closeAllConnections()),
  };
}

export const passOn = (apiUrl: string, body: object): Promise<Response> =>
  fetch(`${apiUrl}/v1/messages`, { method: "POST", body: JSON.stringify(body) });

export function sendEvents(response: ServerResponse, events: (object | string)[]): ServerResponse {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    const name = typeof event === "object" && "type" in event ? `event: ${event.type}\n` : "";
    response.write(`${name}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
  }
  return response;
}
