import { onTestFinished } from "vitest";

/** Lowers some limits until the test ends, or until the function that it returns is called. */
export function withLimit(limits, changes) {
  const before = { ...limits };
  const restore = () => void Object.assign(limits, before);
  Object.assign(limits, changes);
  onTestFinished(restore);
  return restore;
}
