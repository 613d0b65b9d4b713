// "Connect a Model": pick a provider, give its address and key, pick a model. Nothing is saved until it has answered.
import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import {
  addressOf,
  type Connection,
  environmentConnection,
  foundryUrl,
  lacksKey,
  ModelError,
  type ModelInfo,
  type ModelPort,
  messageOf,
  modelId,
  modelsAt,
  PlainError,
  type Provider,
  splitModelId,
} from "../../core";
import { useModel } from "../actions/pickers";
import type { Pane } from "../chat/pane";
import { asPlainText } from "../plain-text";
import type { Services } from "../services";
import { hostOf, urlOf } from "./address";
import { editorModels, quotaWarning } from "./editor-models";
import type { Entered } from "./endpoint";
import { askModelId, modelGroup, otherModel, separator } from "./pick-model";

interface Field {
  name: Exclude<keyof Entered, "apiKey">;
  prompt: string;
  /** Offered when the provider has no value yet. */
  value?: string;
  required?: boolean;
}

interface Choice extends vscode.QuickPickItem {
  provider?: Provider | "vscode";
  /** Missing for a provider's own service, which needs only a key. */
  fields?: Field[];
  /** What an empty key means. */
  withoutKey?: string;
}

const title = () => t("Connect a model");

function choices(): Choice[] {
  const address = (prompt: string, value?: string): Field => ({ name: "baseUrl", prompt, value, required: true });
  const optional = t("Leave it empty if the server needs none.");
  const choice = (icon: string, label: string, description: string, rest: Omit<Choice, "label">): Choice => ({
    label,
    description,
    iconPath: new vscode.ThemeIcon(icon),
    ...rest,
  });
  return [
    choice("key", "Anthropic", t("Claude, with an API key"), { provider: "anthropic" }),
    choice("key", "OpenAI", t("GPT, with an API key"), { provider: "openai" }),
    choice("vscode", "VS Code", t("Copilot, or another extension's models"), { provider: "vscode" }),
    separator(t("Servers")),
    choice("server", t("OpenAI-compatible server"), "Ollama, LM Studio, llama.cpp, vLLM, OpenRouter…", {
      provider: "openai",
      fields: [
        address(t("The server's base URL. Ollama's is http://localhost:11434/v1."), "http://localhost:11434/v1"),
      ],
      withoutKey: optional,
    }),
    choice("server", t("Anthropic-compatible gateway"), t("LiteLLM, or your company's own"), {
      provider: "anthropic",
      fields: [address(t("The gateway's base URL."))],
      withoutKey: optional,
    }),
    separator(t("Claude in your cloud")),
    choice("cloud", "Amazon Bedrock", t("AWS sign-in, or an API key"), {
      provider: "bedrock",
      fields: [
        { name: "region", prompt: t("The AWS region."), value: "us-east-1", required: true },
        { name: "profile", prompt: t("The AWS profile. Leave it empty for the default one.") },
      ],
      withoutKey: t("Leave it empty to use your AWS sign-in."),
    }),
    choice("cloud", "Google Vertex AI", t("gcloud sign-in"), {
      provider: "vertex",
      fields: [
        { name: "project", prompt: t("The id of the Google Cloud project."), required: true },
        { name: "region", prompt: t("The Google Cloud region."), value: "global", required: true },
      ],
    }),
    choice("cloud", "Microsoft Foundry", t("Azure sign-in, or an API key"), {
      provider: "foundry",
      fields: [address(t("The name of the Foundry resource, or its base URL."))],
      withoutKey: t("Leave it empty to use your Azure sign-in."),
    }),
  ];
}

async function ask(options: vscode.InputBoxOptions): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title: title(), ignoreFocusOut: true, ...options }))?.trim();
}

/** Undefined if the user cancels. `whenEmpty` says what giving no key means, where that is allowed. */
export function askKey(connection: Connection, whenEmpty?: string): Promise<string | undefined> {
  return ask({
    prompt: t("API key for {0}. It is kept in VS Code's secret storage, and sent nowhere else.", hostOf(connection)),
    placeHolder: whenEmpty,
    password: true,
    validateInput: (text) =>
      /^[!-~]*$/.test(text.trim()) ? undefined : t("A key has no spaces, and only ASCII letters, digits and signs."),
  });
}

const completed = (provider: Provider, { name }: Field, text: string): string =>
  provider === "foundry" && name === "baseUrl" && /^[\w-]+$/.test(text) ? foundryUrl(text) : text;

function problemWith(provider: Provider, field: Field, text: string): string | undefined {
  if (!text) return field.required ? t("It cannot be empty.") : undefined;
  try {
    return void addressOf({ provider, [field.name]: completed(provider, field, text) });
  } catch (error) {
    return messageOf(error);
  }
}

/** `last` fills in the boxes. Undefined if the user cancels. */
async function enter({ endpoint }: Services, provider: Provider, choice: Choice, last: Entered) {
  const entered: Entered = {};
  // The provider's own address has to be named only to win over the environment's.
  if (!choice.fields && environmentConnection(provider, process.env).baseUrl) entered.baseUrl = urlOf({ provider });
  for (const field of choice.fields ?? []) {
    const text = await ask({
      prompt: field.prompt,
      value: last[field.name] ?? field.value,
      validateInput: (typed) => problemWith(provider, field, typed.trim()),
    });
    if (text === undefined) return undefined;
    if (text) entered[field.name] = completed(provider, field, text);
  }
  if (provider === "vertex") return entered;
  const connection = await endpoint.trial(provider, entered);
  const apiKey = await askKey(
    connection,
    connection.apiKey ? t("Leave it empty to keep the present key.") : choice.withoutKey,
  );
  return apiKey === undefined || (!apiKey && lacksKey(connection)) ? undefined : { ...entered, apiKey };
}

async function pick(provider: Provider | "vscode", models: ModelInfo[], placeHolder: string) {
  const other = otherModel();
  const items = [...modelGroup("", models), ...(provider === "vscode" ? [] : [separator(), other])];
  const options = { title: title(), placeHolder, matchOnDescription: true, ignoreFocusOut: true };
  const picked = await vscode.window.showQuickPick(items, options);
  if (picked !== other || provider === "vscode") return picked?.id;
  const typed = await askModelId();
  return typed && modelId(provider, splitModelId(typed).name);
}

/** Runs `work` behind a notification that can cancel it. Undefined if it did. */
function testing<Result>(text: string, work: (signal: AbortSignal) => Promise<Result>): Thenable<Result | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title: asPlainText(text), cancellable: true };
  return vscode.window.withProgress(options, (_, token) => {
    const stop = new AbortController();
    return new Promise<Result | undefined>((resolve, reject) => {
      token.onCancellationRequested(() => {
        resolve(undefined);
        stop.abort();
      });
      work(stop.signal).then(resolve, reject);
    });
  });
}

/** A list proves neither credit nor access to a model, and a cloud has no list. A request of a few tokens does. */
async function greet(port: ModelPort, id: string, signal: AbortSignal): Promise<ModelInfo> {
  const model = await port.describe(id);
  const messages = [{ role: "user" as const, content: [{ type: "text" as const, text: "Say OK." }] }];
  await port.send({ model, system: "", tools: [], messages, maxTokens: 16 }, { signal });
  return model;
}

/** The model that the user picks, once it has answered. */
async function tryOut(provider: Provider, connection: Connection): Promise<ModelInfo | undefined> {
  const [port, host] = [modelsAt(connection), hostOf(connection)];
  const models = await testing(t("Connecting to {0}…", host), () => port.list());
  const id = models && (await pick(provider, models, t("Pick a model at {0}. A short request will test it.", host)));
  return id ? testing(t("Testing {0}…", id), (signal) => greet(port, id, signal)) : undefined;
}

async function connectServer(services: Services, provider: Provider, choice: Choice): Promise<ModelInfo | undefined> {
  const { endpoint } = services;
  let entered: Entered | undefined = await enter(services, provider, choice, endpoint.connection(provider));
  while (entered) {
    try {
      const model = await tryOut(provider, await endpoint.trial(provider, entered));
      if (model) await endpoint.save(provider, entered);
      return model;
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      entered = await afterFailure(error, entered, (last) => enter(services, provider, choice, last));
    }
  }
  return undefined;
}

/** What to try next; undefined if the user gives up. */
async function afterFailure(
  error: ModelError,
  entered: Entered,
  enterAgain: (last: Entered) => Promise<Entered | undefined>,
): Promise<Entered | undefined> {
  if (error.kind === "workspace") {
    const prompt = t("This key needs the id of a workspace. The Claude Console lists them under Settings, Workspaces.");
    const workspaceId = await ask({ prompt, placeHolder: "wrkspc_…", value: entered.workspaceId });
    return workspaceId ? { ...entered, workspaceId } : undefined;
  }
  const [edit, again] = [t("Change Details"), t("Try Again")];
  const options = { modal: true, detail: error.message };
  const answer = await vscode.window.showErrorMessage(t("The connection did not work."), options, edit, again);
  return answer === edit ? enterAgain(entered) : answer === again ? entered : undefined;
}

async function connectEditor(): Promise<string | undefined> {
  const models = await editorModels.list();
  if (models.length === 0)
    throw new PlainError(t("VS Code has no models now. Sign in to Copilot, or install an extension that has some."));
  return pick("vscode", models, quotaWarning());
}

export async function connectModel(services: Services, pane: Pane): Promise<void> {
  const options = { title: title(), placeHolder: t("Pick a provider"), matchOnDescription: true, ignoreFocusOut: true };
  const choice = await vscode.window.showQuickPick(choices(), options);
  if (!choice?.provider) return;
  const model = choice.provider === "vscode" ? undefined : await connectServer(services, choice.provider, choice);
  const id = choice.provider === "vscode" ? await connectEditor() : model?.id;
  if (id) await useModel(services, pane, id);
  if (model) void vscode.window.showInformationMessage(asPlainText(t("{0} answered, and is now in use.", model.name)));
}
