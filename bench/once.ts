/** Runs `prepare` when it is first asked for, so that rows can share it and a filter can skip it. */
export function once<Result>(prepare: () => Promise<Result>): () => Promise<Result> {
  let prepared: Promise<Result> | undefined;
  return () => {
    prepared ??= prepare();
    return prepared;
  };
}
