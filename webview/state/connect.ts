import { batch } from "@preact/signals";
import type { Snapshot, ToWebview } from "../../src/protocol";
import { compose, loadDraft } from "./draft";
import { failure, post, settle } from "./host";
import {
  asks,
  chat,
  chatId,
  connection,
  destination,
  expanded,
  memoryChanges,
  panel,
  readOnly,
  setExpanded,
  showPreview,
} from "./store";
import { fromPage, reduce } from "./transcript";

/** Asks the host for a snapshot, and follows its changes from then on. */
export function connect(): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => batch(() => receive(data)));
  window.addEventListener("focus", () => post({ type: "focus" }));
  post({ type: "ready" });
}

function receive(message: ToWebview): void {
  switch (message.type) {
    case "snapshot":
      load(message.snapshot);
      break;
    case "events":
      chat.value = message.events.reduce(reduce, chat.value);
      if (message.events.some(({ type }) => type === "memory")) memoryChanges.value++;
      break;
    case "asks":
      asks.value = message.asks;
      break;
    case "connection":
      connection.value = message.connection;
      break;
    case "reply":
      settle(message);
      break;
    case "compose":
      compose(message.text, message.attachments);
      break;
    case "show":
      if (message.panel === "changes") setExpanded("changes", true);
      else if (message.panel === "preview") showPreview();
      else panel.value = { name: message.panel };
  }
}

function load(snapshot: Snapshot): void {
  if (snapshot.status?.id !== chatId.value) {
    expanded.value = new Set();
    panel.value = undefined;
    failure.value = undefined;
  }
  if (snapshot.status?.id !== chatId.value || readOnly.value) loadDraft(snapshot.draft);
  chat.value = fromPage(snapshot);
  asks.value = snapshot.asks;
  connection.value = snapshot.connection;
  memoryChanges.value++;
  destination.value = "end";
}
