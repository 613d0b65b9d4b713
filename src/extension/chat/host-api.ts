import { t } from "@vscode/l10n";
import * as vscode from "vscode";
import { ALTERNATIVE_MODEL } from "../../core";
import { setApiKey } from "../actions/api-key";
import { priced, priceProblems } from "../actions/attach";
import { cancellable } from "../actions/cancellable";
import { openDiff, revertFile } from "../actions/changes";
import { editSummary, openLink, openOutput, showRequest } from "../actions/open";
import { existingPath, findPaths, openPath } from "../actions/paths";
import { selectModel, useModel } from "../actions/pickers";
import { reviewEdit } from "../actions/proposed-edits";
import { rewind } from "../actions/rewind";
import { resend, send } from "../actions/send";
import { takeOver } from "../actions/take-over";
import type { App } from "../app";
import type { Handlers } from "./calls";
import type { Pane } from "./pane";

/** What the page of `pane` can ask for. Work that takes a turn reports through the transcript, so it is not awaited. */
export function hostApi(app: App, pane: Pane): Handlers {
  const chat = () => pane.need().chat;
  const command = (id: string) => () => void vscode.commands.executeCommand(id);
  const begin = (work: () => unknown) => void app.log.guard(work);
  const ask = (id: number) => pane.need().asks.pending.get(id);

  const actions = {
    continue: () => begin(() => chat().resume()),
    "set-key": () => setApiKey(app),
    "select-model": () => selectModel(app, pane),
    "use-alternative-model": async () => {
      await useModel(app, pane, ALTERNATIVE_MODEL);
      actions.continue();
    },
    compact: (focus?: string) => begin(() => chat().memory.compact({ focus })),
    "clear-output": () => chat().memory.clearOutput(),
    "new-chat": () => void pane.showNew(),
    settings: command("carryover.openSettings"),
    notes: command("carryover.openNotes"),
    setup: () => pane.tell({ type: "show", panel: "setup" }),
    context: () => pane.tell({ type: "show", panel: "context" }),
  };

  return {
    send: (prompt) => send(app, pane, prompt),
    resend: (id, text) => resend(app, pane, id, text),
    saveDraft: (id, change) => app.sessions.drafts.save(id, change),
    stop: () => chat().stop(),
    unqueue: (id) => pane.handBack(chat().unqueue(id)),
    answer: (id, answer) => ask(id)?.answer(answer),
    draftReason: (id, reason) => pane.need().asks.draftReason(id, reason),
    reviewEdit: (id) => reviewEdit(app, ask(id), { preserveFocus: false }),
    noticeAction: (action, focus) => (action === "compact" ? actions.compact(focus) : actions[action]()),
    adviceAction: (action) => actions[action](),
    openFolder: command("vscode.openFolder"),
    manageTrust: command("workbench.trust.manage"),

    earlierRows: (before) => chat().rows(before),
    agentRows: (agent, before) => chat().agentRows(agent, before),
    openPath: (path) => openPath(app, path),
    existingPath: (candidates) => existingPath(app, candidates),
    openLink,
    openOutput: (id, agent) => openOutput(app, chat(), id, agent),
    copy: (text) => vscode.env.clipboard.writeText(text),

    setMode: (mode) => chat().choose({ mode }),
    setEffort: (effort) => chat().choose({ effort }),
    selectModel: actions["select-model"],
    connectModel: command("carryover.connectModel"),
    slashCommands: () => chat().slashCommands(),
    setupReport: () => chat().setup.report(),
    findPaths: async (query) => [...(await findPaths(app, query)), ...chat().setup.findResources(query)],
    price: async (attachment) => priced(app, await chat().setup.resolve(attachment)),
    problems: () => priceProblems(app),

    previewCompaction: (options) => chat().memory.preview(options),
    compact: (options) => begin(() => chat().memory.compact(options)),
    cancelCompaction: () => chat().memory.cancel(),
    editSummary: (id) => editSummary(chat(), id),
    undoCompaction: (id) => chat().memory.undo(id),
    redoCompaction: (id, focus) => begin(() => chat().memory.redo(id, focus)),
    checkSummary: (id) => cancellable(t("Checking the summary…"), (signal) => chat().memory.check(id, signal)),
    memory: () => ({ items: chat().memory.items(), pins: chat().memory.pins() }),
    addItem: async (kind, text) => void (await chat().memory.add(kind, text)),
    rewordItem: (item, text) => chat().memory.reword(item, text),
    retire: (item) => chat().memory.retire(item),
    saveToNotes: (item) => chat().memory.saveToNotes(item),
    pin: (id, pinned) => chat().memory.pin(id, pinned),
    resume(how) {
      chat().dismissResumeOffer();
      if (how === "summary") begin(() => chat().memory.compact({ trigger: "resume" }));
    },
    contextReport: () => chat().memory.report(),
    showRequest: () => showRequest(app, chat()),
    rewind: (id) => rewind(pane, id),

    changedFiles: () => chat().changes.files(),
    openDiff: (path) => openDiff(app, chat(), path),
    revertFile: (path) => revertFile(chat(), path),
    stopJob: (id) => chat().stopJob(id),
    jobOutput: (id) => chat().jobOutput(id),
    stopAgent: (agent) => chat().stopAgent(agent),
    takeOver: () => takeOver(pane.need()),
  };
}
