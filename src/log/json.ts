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
const ASCII = /^[ -~]*$/;

export function textBytes(text: string): number {
  return ASCII.test(text) ? text.length : encoder.encode(text).length;
}

/** The size of a value's JSON, in UTF-8. */
export function bytesOf(value: unknown): number {
  return textBytes(JSON.stringify(value) ?? "");
}
