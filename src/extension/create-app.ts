import * as vscode from "vscode";
import { defaultHome, Workspace } from "../core";
import type { App } from "./app";
import { watchForAttention } from "./chat/attention";
import { hostApi } from "./chat/host-api";
import { Panes } from "./chat/panes";
import { Sessions } from "./chat/sessions";
import { ShownText } from "./documents/shown-text";
import { Log } from "./log";
import { Endpoint } from "./models/endpoint";
import { needWorkspace, type Services } from "./services";
import { EditorSettings } from "./settings";
import { showUsage } from "./status-bar";
import { editorBuffers } from "./workspace/buffers";
import { findRipgrep } from "./workspace/ripgrep";

/** Puts the parts together, keeps them in step with the editor, and reopens the last chat. */
export async function createApp(context: vscode.ExtensionContext, meter: vscode.StatusBarItem): Promise<App> {
  const { subscriptions, secrets } = context;
  const [log, settings] = [new Log(), new EditorSettings()];
  const editor = editorBuffers(subscriptions, () => needWorkspace(app));
  const endpoint = new Endpoint(secrets, settings, log);
  const services: Services = {
    context,
    home: defaultHome(),
    log,
    settings,
    endpoint,
    texts: new ShownText(subscriptions),
  };
  const sessions = new Sessions(services);
  const panes = new Panes(services, sessions, (pane) => hostApi(app, pane));
  const app: App = Object.assign(services, { sessions, panes });

  function openWorkspace(): void {
    const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
    const roots = folders.map(({ uri }) => uri.fsPath);
    const ignore = () => settings.get().ignore;
    const shellSetting = () => settings.get().shell;
    const options = {
      roots,
      ripgrep: async () => findRipgrep(),
      ignore,
      editor,
      shell: vscode.env.shell,
      shellSetting,
    };
    app.workspace = roots.length > 0 ? new Workspace(options) : undefined;
  }

  async function refresh(): Promise<void> {
    settings.forget();
    await endpoint.reload();
    panes.refresh();
    sessions.refresh();
  }

  subscriptions.push(
    log.channel,
    secrets.onDidChange(refresh),
    vscode.lm.onDidChangeChatModels(refresh),
    vscode.workspace.onDidGrantWorkspaceTrust(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("carryover") && refresh()),
    vscode.workspace.onDidChangeWorkspaceFolders(() =>
      log.guard(() => {
        openWorkspace();
        sessions.review();
        return panes.sidebar.session ?? panes.restoreSidebar();
      }),
    ),
    panes.onDidChange(() => showUsage(meter, panes.current.status)),
    watchForAttention(app),
  );
  await log.guard(openWorkspace);
  await endpoint.reload();
  await panes.restoreSidebar();
  return app;
}
