import * as vscode from "vscode";
import { type ModelRequest, type RequestBlock, resultText } from "../../core";

const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = vscode;

type Part = vscode.LanguageModelInputPart;

/** Copilot's Auto picks a model by the text of the last user message, and fails if that holds only tool results. */
const AFTER_RESULTS = "Go on with the task, using the results above.";

function partsOf(block: RequestBlock): Part[] {
  switch (block.type) {
    case "text":
      return [new Text(block.text)];
    case "tool_use":
      return [new vscode.LanguageModelToolCallPart(block.id, block.name, Object(block.input))];
    case "tool_result":
      return [
        new vscode.LanguageModelToolResultPart(block.callId, [new Text(resultText(block))]),
        ...(block.media ?? []).flatMap(partsOf),
      ];
    case "media":
      return [vscode.LanguageModelDataPart.image(Buffer.from(block.base64, "base64"), block.mediaType)];
    default:
      return [];
  }
}

/** A request as VS Code's messages. They have no system role, so the system prompt opens the conversation. */
export function editorMessages({ model, system, messages }: ModelRequest): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const needsText = model.id.endsWith("/auto");
  const converted = messages.flatMap(({ role, content }) => {
    const parts = content.flatMap(partsOf);
    if (needsText && role === "user" && !parts.some((part) => part instanceof Text))
      parts.push(new Text(AFTER_RESULTS));
    // Providers with a role for tool results take them in a message of their own.
    const results = parts.filter((part) => part instanceof vscode.LanguageModelToolResultPart);
    const others = parts.filter((part) => !(part instanceof vscode.LanguageModelToolResultPart));
    const groups = [results, others].filter((group) => group.length > 0);
    return groups.map((group) => new Message(role === "user" ? User : Assistant, group));
  });
  return system ? [Message.User(system), ...converted] : converted;
}
