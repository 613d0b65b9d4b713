import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openProject, signal } from "./open-project";
import { mcpJson } from "./reference-server";
import { oneTool, serveResults } from "./small-server";

const GO = { server: "demo", tool: "go", input: {} };

/** An MCP server that is its own authorization server, with registration, PKCE and rotating tokens. */
async function serveWithSignIn() {
  const state = { issued: 0, valid: "", challenge: "", registered: 0, agrees: true, refreshes: true };
  const results = oneTool({ content: [{ type: "text", text: "private" }] });
  const url = await serveResults(results, ({ request, response, url, body, json }) => {
    const { origin, pathname, searchParams } = url;
    if (pathname === "/about") return json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    if (pathname === "/.well-known/oauth-authorization-server")
      return json({
        issuer: origin,
        authorization_endpoint: `${origin}/authorize`,
        token_endpoint: `${origin}/token`,
        registration_endpoint: `${origin}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    if (pathname === "/register") return json({ ...JSON.parse(body), client_id: `client-${++state.registered}` }, 201);
    if (pathname === "/authorize") {
      state.challenge = searchParams.get("code_challenge") ?? "";
      const answer = state.agrees ? "code=granted" : "error=access_denied";
      response.setHeader(
        "location",
        `${searchParams.get("redirect_uri")}?${answer}&state=${searchParams.get("state")}`,
      );
      return json({}, 302);
    }
    if (pathname === "/token") {
      const form = new URLSearchParams(body);
      const proof = createHash("sha256")
        .update(form.get("code_verifier") ?? "")
        .digest("base64url");
      const refreshed = state.refreshes && form.get("refresh_token") === `refresh-${state.issued}`;
      if (!refreshed && proof !== state.challenge) return json({ error: "invalid_grant" }, 400);
      state.valid = `access-${++state.issued}`;
      return json({ access_token: state.valid, token_type: "Bearer", refresh_token: `refresh-${state.issued}` });
    }
    if (pathname !== "/mcp" || request.headers.authorization === `Bearer ${state.valid}`) return false;
    response.setHeader("www-authenticate", `Bearer resource_metadata="${origin}/about"`);
    return json({}, 401);
  });
  const opened = openProject({ ".mcp.json": mcpJson({ demo: { url } }) });
  const pageToOpen = async () => /http:\S+/.exec(await opened.project.mcpCommand("login demo", signal))?.[0] ?? "";
  return { ...opened, state, pageToOpen };
}

test("a server that needs a sign-in waits for it; the tokens then last, are refreshed, and go on logout", async () => {
  const { project, root, home, use, warnings, state, pageToOpen } = await serveWithSignIn();
  await expect(use("mcp", GO)).rejects.toThrow("/mcp login demo");
  expect(warnings).toEqual(["The MCP server demo needs you to sign in: /mcp login demo"]);
  expect(state.registered).toBe(0);

  const page = await pageToOpen();
  const forged = await fetch(`${new URL(page).searchParams.get("redirect_uri")}?code=other&state=wrong`);
  expect(forged.status).toBe(400);
  expect(await (await fetch(page)).text()).toContain("return to Carryover");
  await expect.poll(() => warnings.at(-1), { timeout: 20_000 }).toBe("You are signed in to demo.");
  expect((await use("mcp", GO)).text).toBe("private");

  const folder = join(home, "programs/sign-ins");
  if (process.platform !== "win32")
    expect(readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777)).toEqual([0o600]);
  state.valid = "expired";
  expect((await openProject({}, { root, home }).use("mcp", GO)).text).toBe("private");
  expect((await use("mcp", GO)).text).toBe("private");
  expect(state).toMatchObject({ issued: 2, registered: 1 });

  expect(await project.mcpCommand("logout demo", signal)).toBe("demo: needs you to sign in");
  expect(readdirSync(folder)).toEqual([]);
});

test("a refusal in the browser is told, and tokens that were withdrawn lead to a new sign-in", async () => {
  const { use, warnings, state, pageToOpen } = await serveWithSignIn();
  const signIn = async (outcome: string) => {
    warnings.length = 0;
    await fetch(await pageToOpen());
    await expect.poll(() => warnings.at(-1), { timeout: 20_000 }).toBe(outcome);
  };
  state.agrees = false;
  await signIn("Signing in to demo failed. access_denied");
  state.agrees = true;
  await signIn("You are signed in to demo.");
  Object.assign(state, { valid: "withdrawn", refreshes: false });
  await expect(use("mcp", GO)).rejects.toThrow("Unauthorized");
  await expect(use("mcp", GO)).rejects.toThrow("/mcp login demo");
  await signIn("You are signed in to demo.");
  expect((await use("mcp", GO)).text).toBe("private");
});
