import { once } from "node:events";
import type { AddressInfo, ListenOptions, Server, Socket } from "node:net";
import { createHttpProxyServer } from "@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js";
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js";
import { createResolvedAddressGuard } from "@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js";

/** Whether a command may connect to `host`, which has its port unless that is the web's. */
export type Gate = (host: string) => Promise<boolean>;

export interface Listener {
  port: number;
  /** Ends its connections too. */
  close(): void;
}

/** The private ranges are left out, as the proxy is the only way to them. */
export const NOT_PROXIED = { NO_PROXY: "localhost,127.0.0.1,::1", no_proxy: "localhost,127.0.0.1,::1" };

/** The one way from the sandbox to other machines. It goes on through the user's own proxy, if there is one. */
export function startProxy(gate: Gate, where: ListenOptions, proxyAuthToken?: string): Promise<Listener> {
  const server = createHttpProxyServer({
    filter: (port, host) => isValidHost(host) && gate(hostName(canonicalizeHost(host) ?? host, port)),
    parentProxy: resolveParentProxy(),
    // An allowed name must not lead to this machine, or to a cloud's metadata.
    lookupFor: createResolvedAddressGuard().lookupFor,
    proxyAuthToken,
  });
  return listen(server, where);
}

function hostName(host: string, port: number): string {
  const name = host.includes(":") ? `[${host}]` : host;
  return port === 80 || port === 443 ? name : `${name}:${port}`;
}

export async function listen(server: Server, where: ListenOptions): Promise<Listener> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  });
  await once(server.listen(where), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
