import * as vscode from "vscode";
import type { ModelRequest, RequestBlock } from "../../core";

const { LanguageModelChatMessage: Message, LanguageModelTextPart: Text } = vscode;

type Part = vscode.LanguageModelInputPart;

/** Thinking is signed for another provider, so it is left out. */
function partsOf(block: RequestBlock): Part[] {
  switch (block.type) {
    case "text":
      return [new Text(block.text)];
    case "tool_use":
      return [new vscode.LanguageModelToolCallPart(block.id, block.name, Object(block.input))];
    case "tool_result": {
      const text = block.failed ? `Error: ${block.text}` : block.text;
      return [new vscode.LanguageModelToolResultPart(block.callId, [new Text(text)])];
    }
    case "media":
      return [vscode.LanguageModelDataPart.image(Buffer.from(block.base64, "base64"), block.mediaType)];
    default:
      return [];
  }
}

/** A request as VS Code's messages. They have no system role, so the system prompt opens the conversation. */
export function editorMessages({ system, messages }: ModelRequest): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessageRole;
  const converted = messages.flatMap(({ role, content }) => {
    const parts = content.flatMap(partsOf);
    // Providers with a role for tool results take them in a message of their own.
    const results = parts.filter((part) => part instanceof vscode.LanguageModelToolResultPart);
    const others = parts.filter((part) => !(part instanceof vscode.LanguageModelToolResultPart));
    const groups = [results, others].filter((group) => group.length > 0);
    return groups.map((group) => new Message(role === "user" ? User : Assistant, group));
  });
  return system ? [Message.User(system), ...converted] : converted;
}
