import * as z from "zod/mini";
import type { Agent } from "../agent/agent";
import { PlainError } from "../base/errors";
import { defineTool } from "../tools/tool";

export const presentPlanTool = ({ state, meter, services: { ask, host } }: Agent) =>
  defineTool({
    name: "present_plan",
    description: "In plan mode: submit a Markdown plan for approval.",
    input: z.object({ plan: z.string() }),
    target: ({ plan }) => plan,
    prepare: async ({ plan }, { callId, signal }) => ({
      access: { kind: "none" },
      async run() {
        if (meter.settings().permissionMode !== "plan")
          throw new PlainError("Plan mode is off: go ahead with the work.");
        state.append({ type: "plan", text: plan, approved: false });
        const answer = await ask?.({ kind: "plan", plan, callId }, signal);
        if (!answer) return { text: "There is nobody to approve the plan. Give it as your answer, and stop." };
        if (!answer.accepted && answer.edited)
          return {
            text: "The user edited the plan and did not approve it. Their version follows, after any reason. Revise yours.",
            userWords: [answer.text, answer.edited].filter(Boolean).join("\n\n"),
          };
        if (!answer.accepted) return { text: "The user did not approve the plan.", userWords: answer.text };
        const text = answer.text?.trim() ? answer.text : plan;
        const usual = host.settings().permissionMode;
        state.append({ type: "plan", text, approved: true });
        state.append({ type: "choice", mode: usual === "plan" ? "ask" : usual });
        if (text === plan) return { text: "The user approved the plan. Carry it out." };
        return {
          text: "The user edited the plan, and approved their version, which follows. Carry it out.",
          userWords: text,
        };
      },
    }),
  });
