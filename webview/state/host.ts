/// <reference types="vscode-webview" />
import { signal } from "@preact/signals";
import { messageOf } from "../../src/core/view";
import type { HostApi, HostMethod, ToHost, ToWebview } from "../../src/protocol";

/** What outlives the page. */
interface Saved {
  chatId?: string;
  history: string[];
}

export const vscode = acquireVsCodeApi<Saved>();

export const post = (message: ToHost): void => vscode.postMessage(message);

/** Why the user's last action failed. */
export const failure = signal<string>();

export function showFailure(error: unknown): void {
  failure.value = messageOf(error);
}

const waiting = new Map<number, PromiseWithResolvers<unknown>>();
// A reply to a page that was since reloaded must not match a call of this one.
let lastId = Date.now();

export function call<M extends HostMethod>(
  method: M,
  ...args: Parameters<HostApi[M]>
): Promise<ReturnType<HostApi[M]>> {
  const reply = Promise.withResolvers<unknown>();
  waiting.set(++lastId, reply);
  // JSON would turn an argument that was left out into null.
  post({ type: "call", id: lastId, method, args: args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1) });
  return reply.promise as Promise<ReturnType<HostApi[M]>>;
}

/** A call for the user's action: a failure is shown, not thrown. Resolves to whether it worked. */
export async function act<M extends HostMethod>(method: M, ...args: Parameters<HostApi[M]>): Promise<boolean> {
  failure.value = undefined;
  try {
    await call(method, ...args);
    return true;
  } catch (error) {
    showFailure(error);
    return false;
  }
}

export function settle({ id, value, error }: Extract<ToWebview, { type: "reply" }>): void {
  const reply = waiting.get(id);
  waiting.delete(id);
  if (error === undefined) reply?.resolve(value ?? undefined);
  else reply?.reject(new Error(error));
}
