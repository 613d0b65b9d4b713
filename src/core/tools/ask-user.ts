import * as z from "zod/mini";
import type { AskUser } from "./ask";
import { defineTool } from "./tool";

export const askUserTool = (ask: AskUser | undefined) =>
  defineTool({
    name: "ask_user",
    description: "Ask the user a question that only they can answer.",
    input: z.object({ question: z.string(), choices: z.optional(z.array(z.string())) }),
    target: ({ question }) => question,
    prepare: async ({ question, choices = [] }, { callId, signal }) => ({
      access: { kind: "none" },
      async run() {
        const answer = await ask?.({ kind: "question", question, choices, callId }, signal);
        if (!answer)
          return { text: "There is nobody to ask. Use your best judgement, and say what you assumed.", failed: true };
        if (!answer.accepted || !answer.text?.trim())
          return { text: "The user did not answer.", userWords: answer.text };
        return { text: "The user's answer follows.", userWords: answer.text };
      },
    }),
  });
