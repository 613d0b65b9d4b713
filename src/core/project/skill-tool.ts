import * as z from "zod/mini";
import { PlainError } from "../base/errors";
import { defineTool, type Tool } from "../tools/tool";
import type { Skills } from "./skills";

export const skillTool = (skills: Skills): Tool =>
  defineTool({
    name: "skill",
    description: "Load a listed skill.",
    input: z.object({ name: z.string(), args: z.optional(z.string()) }),
    parallel: true,
    target: ({ name }) => name,
    async prepare({ name, args = "" }) {
      const skill = await skills.named(name.replace(/^\//, ""));
      if (!skill)
        throw new PlainError(`There is no skill "${name}". ${(await skills.catalogue()) || "There are none."}`);
      if (!skill.forModel) throw new PlainError(`Only the user can start this skill, with /${skill.name}.`);
      return {
        access: { kind: "none" },
        run: async () => ({
          text: skills.render(skill, args),
          keep: true,
          facts: { skill: skill.name },
        }),
      };
    },
  });
