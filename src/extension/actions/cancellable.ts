import * as vscode from "vscode";

/** Shows `title` in a notification with a Cancel button until `work` ends. Gives undefined if it was cancelled. */
export async function cancellable<Result>(
  title: string,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result | undefined> {
  const abort = new AbortController();
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  try {
    return await vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => abort.abort());
      return work(abort.signal);
    });
  } catch (error) {
    if (abort.signal.aborted) return undefined;
    throw error;
  }
}
