const PREFIX = "vscode:";

/** Whether `id` names one of VS Code's own language models, not one of the endpoint's. */
export const isEditorModel = (id: string): boolean => id.startsWith(PREFIX);

export const editorModelId = (model: { vendor: string; id: string }): string => `${PREFIX}${model.vendor}/${model.id}`;
