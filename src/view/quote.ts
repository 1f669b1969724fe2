/** Characters that JSON leaves bare, but that can break a line, steer a terminal or reorder text. */
const TREACHEROUS = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Sets somebody's words off on one line, so that they cannot pass for the Arbiter's. Any script is left as it is. */
export function quote(text: string): string {
  return JSON.stringify(text).replace(TREACHEROUS, (bad) => `\\u${bad.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** At most `most` UTF-16 units, never splitting a pair. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
