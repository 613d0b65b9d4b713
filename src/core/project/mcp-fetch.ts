import { httpFetch } from "../models/http-fetch";

const MAX_REDIRECTS = 5;

/** Goes through the machine's proxy. It follows redirects within one origin, as from `/mcp` to `/mcp/`, and no others. */
export async function mcpFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  const body = init.body instanceof URLSearchParams ? init.body.toString() : init.body;
  const headers = new Headers(init.headers);
  if (!headers.has("user-agent")) headers.set("user-agent", "carryover");
  let url = new URL(address);
  for (let hops = 0; ; hops++) {
    const response = await httpFetch(url, { ...init, headers, body });
    const location = [301, 302, 307, 308].includes(response.status) && response.headers.get("location");
    if (!location || hops === MAX_REDIRECTS || new URL(location, url).origin !== url.origin) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
}
