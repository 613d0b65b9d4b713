// Bedrock, Vertex and Foundry, with the paths, sign-in and framing that their SDKs' sources show.
import { createHash, createHmac } from "node:crypto";
import type { ServerResponse } from "node:http";
import { crc32 } from "node:zlib";
import { type Front, passOn, type Received, Refused, startFront } from "./front";
import { sendJson } from "./respond";

export const CLOUD = {
  accessKey: "DUMMYACCESSKEY1",
  secretKey: "dummy-secret-key-1",
  /** Stands for an API key and for an access token. */
  token: "dummy-cloud-token-1",
  region: "eu-west-1",
  project: "dummy-project",
};

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Signature Version 4, worked out again from what arrived. */
function isSigned({ method, path, headers, text }: Received): boolean {
  const [, scope = "", names = "", signature] =
    /^AWS4-HMAC-SHA256 Credential=DUMMYACCESSKEY1\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization ?? "",
    ) ?? [];
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [
    method,
    path.split("/").map(encodeURIComponent).join("/"),
    "",
    lines.join(""),
    names,
    sha256(text),
  ];
  const signed = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(canonical.join("\n"))].join("\n");
  const expected = [...scope.split("/"), signed].reduce<Buffer>(
    (key, part) => createHmac("sha256", key).update(part).digest(),
    Buffer.from(`AWS4${CLOUD.secretKey}`),
  );
  return scope.endsWith(`/${CLOUD.region}/bedrock/aws4_request`) && expected.toString("hex") === signature;
}

const uint32 = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
const withChecksum = (...parts: Buffer[]): Buffer => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);

/** One message of `application/vnd.amazon.eventstream`. */
function awsFrame(event: string): Buffer {
  const failed = JSON.parse(event).type === "error";
  const fields = failed
    ? { ":message-type": "exception", ":exception-type": "throttlingException" }
    : { ":message-type": "event", ":event-type": "chunk" };
  const headers = Buffer.concat(
    Object.entries(fields).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const json = failed ? { message: "Too many requests." } : { bytes: Buffer.from(event).toString("base64") };
  const payload = Buffer.from(JSON.stringify(json));
  return withChecksum(
    withChecksum(uint32(16 + headers.length + payload.length), uint32(headers.length)),
    headers,
    payload,
  );
}

async function relay(answer: Response, response: ServerResponse): Promise<void> {
  response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") ?? "" });
  response.end(await answer.text());
}

/** Bedrock and Vertex take the model in the path, and the version in the body. */
function cloudBody({ text }: Received, ...forbidden: string[]): object {
  const { anthropic_version, anthropic_beta: _, ...body } = JSON.parse(text);
  if (!anthropic_version) throw new Refused(400, { message: "anthropic_version: Field required" });
  const extra = forbidden.find((field) => field in body);
  if (extra) throw new Refused(400, { message: `${extra}: Extra inputs are not permitted` });
  return body;
}

async function bedrock(api: string, request: Received, response: ServerResponse): Promise<void> {
  if (request.headers.authorization !== `Bearer ${CLOUD.token}` && !isSigned(request))
    throw new Refused(403, { message: "The security token included in the request is invalid." });
  const [, model, streams] = /^\/model\/([^/]+)\/invoke(-with-response-stream)?$/.exec(request.path) ?? [];
  if (!model?.includes("anthropic.claude"))
    throw new Refused(400, { message: "The provided model identifier is invalid." });
  const answer = await passOn(api, { ...cloudBody(request, "model", "stream"), model, stream: Boolean(streams) });
  if (!answer.ok) return sendJson(response, answer.status, { message: JSON.parse(await answer.text()).error.message });
  if (!streams) return relay(answer, response);
  const events = (await answer.text()).match(/(?<=^data: ).*/gm) ?? [];
  response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
  response.end(Buffer.concat(events.map(awsFrame)));
}

async function vertex(api: string, request: Received, response: ServerResponse): Promise<void> {
  if (request.path === "/token") return sendJson(response, 200, { access_token: CLOUD.token, expires_in: 3600 });
  if (request.headers.authorization !== `Bearer ${CLOUD.token}`)
    throw new Refused(401, [{ error: { code: 401, message: "Request had invalid authentication credentials." } }]);
  const place = `/v1/projects/${CLOUD.project}/locations/global/publishers/anthropic/models/`;
  const [, model] = new RegExp(`^${place}([^/:]+):(?:streamR|r)awPredict$`).exec(request.path) ?? [];
  if (!model) throw new Refused(404, [{ error: { code: 404, message: `Not found: ${request.path}` } }]);
  await relay(await passOn(api, { ...cloudBody(request, "model"), model }), response);
}

async function foundry(api: string, { path, headers, text }: Received, response: ServerResponse): Promise<void> {
  if (headers["x-api-key"] !== CLOUD.token && headers.authorization !== `Bearer ${CLOUD.token}`)
    throw new Refused(401, { error: { code: "401", message: "Access denied due to invalid subscription key." } });
  if (path !== "/anthropic/v1/messages" || !headers["anthropic-version"])
    throw new Refused(404, { error: { code: "404", message: "Resource not found" } });
  await relay(await passOn(api, JSON.parse(text)), response);
}

export const startCloud = (cloud: "bedrock" | "vertex" | "foundry", apiUrl: string): Promise<Front> =>
  startFront((request, response) => ({ bedrock, vertex, foundry })[cloud](apiUrl, request, response));
