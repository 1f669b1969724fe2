export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json | undefined };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A lookup that never sees the prototype, so `constructor` is a key like any other. */
export function own<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Orders by UTF-16 code unit, which no locale or restart can change. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

const encoder = new TextEncoder();
const scratch = new Uint8Array(192 * 1024);

/** A text's UTF-8, good until the next call. Using one buffer again is several times quicker than a new one. */
export function utf8Of(text: string): Uint8Array {
  if (text.length * 3 > scratch.length) return encoder.encode(text);
  return scratch.subarray(0, encoder.encodeInto(text, scratch).written);
}

export function textBytes(text: string): number {
  return utf8Of(text).length;
}

/** The size of a value's JSON, in UTF-8. */
export function bytesOf(value: unknown): number {
  return textBytes(JSON.stringify(value) ?? "");
}
