import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { defineTool, type Tool } from "../tools/tool";
import type { McpTool } from "./mcp-connection";
import type { McpServers } from "./mcp-servers";

/** One tool stands for those of all servers, so the chat's tool list never changes and schemas load on demand. */
export const mcpTool = (servers: McpServers): Tool =>
  defineTool({
    name: "mcp",
    description: "Call a listed MCP tool. Omit input to get its schema first.",
    input: z.object({
      server: z.string(),
      tool: z.optional(z.string()),
      input: z.optional(z.looseObject({})),
    }),
    target: ({ server, tool }) => (tool ? `${server}/${tool}` : server),
    async prepare({ server, tool: name, input }, context) {
      const { signal } = context;
      const connect = async () => (await servers.named(server, signal)).connection(signal);
      const { tools } = await connect();
      if (!name) return answer(tools.map(brief).join("\n") || "It has no tools.");
      const tool = tools.find((candidate) => candidate.name === name);
      if (!tool)
        throw new PlainError(`${server} has no tool "${name}". It has: ${tools.map((one) => one.name).join(", ")}.`);
      if (!input) return answer(schemaOf(tool));
      return {
        access: { kind: "external", server, tool: name, input: JSON.stringify(input) },
        run: async () => (await connect()).call(name, input, context),
      };
    },
  });

const answer = (text: string) => ({ access: { kind: "none" } as const, run: async () => ({ text }) });

const brief = ({ name, description = "" }: McpTool): string => `${name}: ${description.trim().split("\n")[0]}`;

function schemaOf({ description = "", inputSchema: { $schema: _, ...schema } }: McpTool): string {
  return `${description}\nNot called yet. Call again with input of this schema: ${JSON.stringify(schema)}`.trim();
}
