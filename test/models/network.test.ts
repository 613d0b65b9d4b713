import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { type AddressInfo, connect as dial, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../scripts/editors/find-program";
import { environmentConnection } from "../../src/core/models/providers";
import { proxyFor } from "../../src/core/models/proxy";
import { modelsAt } from "../../src/core/models/router";
import { httpError, say } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { clientOf, connect, KEY, setEnv, through } from "./fixture";

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) setEnv({ [name]: undefined });
});

async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

function splice(socket: Socket, port: string | undefined): void {
  const far = dial(Number(port), "127.0.0.1");
  for (const end of [socket, far]) end.on("error", () => {});
  socket.pipe(far).pipe(socket);
}

/** A proxy to loopback that wants the password "p@ss". */
async function startProxy() {
  const seen: string[] = [];
  const known = (given?: string) => given === `Basic ${Buffer.from("me:p@ss").toString("base64")}`;
  const server = createServer((request, response) => {
    if (!known(request.headers["proxy-authorization"])) return void response.writeHead(407).end();
    const { port, pathname: path } = new URL(request.url ?? "");
    seen.push(path);
    const options = { host: "127.0.0.1", port, path, method: request.method, headers: request.headers };
    request.pipe(
      forward(options, (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers))),
    );
  }).on("connect", (request, socket: Socket) => {
    if (!known(request.headers["proxy-authorization"])) return void socket.end("HTTP/1.1 407 Denied\r\n\r\n");
    seen.push("CONNECT");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, request.url?.split(":")[1]);
  });
  const port = await listen(server);
  return { seen, url: `http://me:p%40ss@127.0.0.1:${port}`, anonymous: `127.0.0.1:${port}` };
}

test("HTTP_PROXY is used, with its password, unless NO_PROXY names the host", async () => {
  const [{ send, failure }, proxy] = [await connect(), await startProxy()];
  setEnv({ HTTP_PROXY: proxy.url });
  await send();
  setEnv({ NO_PROXY: "example.invalid, 127.0.0.1" });
  await send();
  expect(proxy.seen).toEqual(["/v1/messages"]);
  setEnv({ NO_PROXY: "", HTTP_PROXY: proxy.anonymous });
  expect((await failure()).message).toContain("proxy needs a user name");
  setEnv({ HTTP_PROXY: "socks5://127.0.0.1:1" });
  expect((await failure()).message).toContain("HTTP_PROXY must be an http://");
});

// Only text is compared here: no address is contacted.
test.each([
  ["*", "https://a.invalid", false],
  ["corp.invalid", "https://llm.CORP.invalid", false],
  [".corp.invalid", "https://corp.invalid", false],
  ["*.corp.invalid", "https://llm.corp.invalid", false],
  ["corp.invalid", "https://notcorp.invalid", true],
  ["a.invalid:8443", "https://a.invalid:8443", false],
  ["a.invalid:8443", "https://a.invalid", true],
  ["10.0.0.0/8,10.0.0.0/99", "https://10.1.2.3", false],
  ["10.0.0.0/8", "https://192.0.2.1", true],
  ["::1", "https://[::1]:8080", false],
  [" , ", "https://a.invalid", true],
])("with NO_PROXY=%j, %s goes through the proxy: %s", (NO_PROXY, url, proxied) => {
  setEnv({ https_proxy: "127.0.0.1:1", NO_PROXY });
  expect(proxyFor(new URL(url)) !== undefined).toBe(proxied);
});

test.skipIf(!findProgram("openssl"))("HTTPS_PROXY tunnels to a server with a company's certificate", async () => {
  const [{ api }, proxy, folder] = [await connect(), await startProxy(), tempFolder()];
  const flags = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 -subj /CN=test -addext";
  execFileSync("openssl", [...flags.split(" "), "subjectAltName=IP:127.0.0.1,DNS:localhost"], {
    cwd: folder,
    stdio: "ignore",
  });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(folder, name)));
  const port = await listen(createTlsServer({ key, cert }, (socket) => splice(socket, new URL(api.url).port)));
  const { send, failure } = clientOf(`https://127.0.0.1:${port}`);

  setEnv({ HTTPS_PROXY: proxy.anonymous });
  expect(await failure()).toMatchObject({ kind: "unreachable", message: expect.stringMatching(/proxy.*407/) });
  setEnv({ HTTPS_PROXY: proxy.url });
  expect((await failure()).message).toContain("NODE_EXTRA_CA_CERTS");
  for (const name of ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "CURL_CA_BUNDLE"]) {
    setEnv({ [name]: join(folder, "cert.pem") });
    expect((await send()).stop).toBe("complete");
    setEnv({ [name]: undefined });
  }
  expect(new Set(proxy.seen)).toEqual(new Set(["CONNECT"]));
});

describe("the environment", () => {
  const clientFor = (env: NodeJS.ProcessEnv) =>
    through(modelsAt(environmentConnection("anthropic", env)), "claude-opus-5-6");

  test("gives a token, a workspace and a gateway's headers", async () => {
    const { api } = await connect({ apiKey: KEY });
    await clientFor({
      ANTHROPIC_BASE_URL: api.url,
      ANTHROPIC_API_KEY: "",
      ANTHROPIC_AUTH_TOKEN: KEY,
      ANTHROPIC_WORKSPACE_ID: "wrkspc_1",
      ANTHROPIC_CUSTOM_HEADERS: "X-Route: a:b\r\n\r\nAnthropic-Beta: theirs\r\n",
    }).send({ serverSummary: "Sum up." });
    expect(api.requests[0]?.headers).toMatchObject({
      "anthropic-workspace-id": "wrkspc_1",
      "x-route": "a:b",
      "anthropic-beta": "theirs,compact-2026-09-04",
    });
  });

  test("is named when a key needs a workspace, or a header is malformed", async () => {
    const refusal = httpError(
      400,
      "anthropic-workspace-id is required when authenticating with an identity-linked API key",
    );
    const { api, failure } = await connect({ steps: [refusal, say("Unused.")] });
    expect((await failure()).message).toContain("carryover.workspaceId or ANTHROPIC_WORKSPACE_ID");
    const { message } = await clientFor({ ANTHROPIC_BASE_URL: api.url, ANTHROPIC_CUSTOM_HEADERS: "secret1" }).failure();
    expect(message).toMatch(/^A custom header is malformed(?!.*secret1)/);
  });
});
