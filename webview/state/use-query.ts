import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../../src/core/view";

interface Query<T> {
  /** The last answer stays until the next one is in, so that a list does not flicker. */
  value?: T;
  error?: string;
  loading: boolean;
}

/** Asks again whenever `key` changes. An answer that comes too late is dropped. */
export function useQuery<T>(ask: () => Promise<T>, key: unknown): Query<T> {
  const [answer, setAnswer] = useState<{ key: unknown; value?: T; error?: string }>();
  useEffect(() => {
    let wanted = true;
    ask().then(
      (value) => wanted && setAnswer({ key, value }),
      (error) => wanted && setAnswer({ key, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return { value: answer?.value, error: answer?.error, loading: !answer || answer.key !== key };
}
