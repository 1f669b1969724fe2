import { useEffect, useRef, useState } from "preact/hooks";
import { connection } from "./live.ts";

export type Loaded<Value> = { readonly value?: Value; readonly error?: Error };

/**
 * Loads what `key` names, and again whenever `revision` moves or the connection comes back. The old
 * value stays on show meanwhile, and one request is under way at a time, however fast the world moves.
 */
export function useLoaded<Value>(
  key: string,
  load: () => Promise<Value>,
  revision: unknown = 0,
): Loaded<Value> {
  const [loaded, setLoaded] = useState<Loaded<Value> & { key?: string }>({});
  const job = useRef({ wanted: null as { key: string; load: typeof load } | null, isRunning: false }).current;
  const isLost = connection.value === "lost";

  async function work(): Promise<void> {
    job.isRunning = true;
    for (let next = job.wanted; next !== null; next = job.wanted) {
      const { key } = next;
      job.wanted = null;
      await next.load().then(
        (value) => setLoaded({ key, value }),
        (error) => setLoaded((last) => ({ key, error, value: last.key === key ? last.value : undefined })),
      );
    }
    job.isRunning = false;
  }

  useEffect(() => {
    if (isLost) return;
    job.wanted = { key, load };
    if (!job.isRunning) work();
  }, [key, revision, isLost]);

  return loaded.key === key ? loaded : {};
}
