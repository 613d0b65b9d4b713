import { t } from "@vscode/l10n";
import { ModelError, type SendOptions } from "./port";
import type { ReplyDraft } from "./reply-draft";

const TICK_S = 1;
const WAIT_SHOWN = { afterS: 15, everyS: 5 };
/** How long to wait, once the content is whole, for the usage and the last event. */
const TRAILER_S = 2;
/** A connection that the server ends by then is kept for the next request. */
const LINGER_MS = 250;

const clock = (seconds: number): string => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

/**
 * Runs a stream until its reply is whole, whether or not the server then ends it. A silence is shown, and one of
 * `patienceS` is an error with `details.silent`.
 */
export async function watchStream(
  start: (signal: AbortSignal) => AsyncGenerator<void>,
  draft: ReplyDraft,
  patienceS: number,
  { signal, onProgress }: SendOptions,
): Promise<void> {
  signal.throwIfAborted();
  const connection = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let stop = () => {};
  try {
    await new Promise<void>((resolve, reject) => {
      let silentS = 0;
      // This does not wait for the stream to notice, as a cloud's sign-in takes no signal.
      stop = () => reject(signal.reason);
      signal.addEventListener("abort", stop);
      timer = setInterval(() => {
        silentS += TICK_S;
        if (draft.stop && silentS >= TRAILER_S) resolve();
        else if (silentS >= patienceS) {
          const message = t("The server sent nothing for {0} minutes.", Math.round(patienceS / 60));
          reject(new ModelError("transient", message, { silent: true }));
        } else if (silentS >= WAIT_SHOWN.afterS && silentS % WAIT_SHOWN.everyS === 0)
          onProgress?.(t("Waiting for the model: nothing for {0}", clock(silentS)));
      }, TICK_S * 1000);
      const read = async () => {
        for await (const _ of start(connection.signal)) {
          signal.throwIfAborted();
          if (silentS >= WAIT_SHOWN.afterS && draft.parts.at(-1)?.type !== "tool_use") onProgress?.(undefined);
          silentS = 0;
          if (draft.ended) resolve();
        }
      };
      read().then(resolve, reject);
    });
    setTimeout(() => connection.abort(), draft.ended ? LINGER_MS : 0).unref();
  } catch (error) {
    connection.abort();
    throw error;
  } finally {
    clearInterval(timer);
    signal.removeEventListener("abort", stop);
    onProgress?.(undefined);
  }
}
