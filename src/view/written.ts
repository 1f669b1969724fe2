/** JSON that is text already, so that no part of a result is serialised twice, or again for every reader. */
import { type Json, type JsonObject, textBytes } from "../log/json.ts";

/** A result is sent twice: as JSON, and as a string that holds it. `escaped` is the inside of that string. */
export type Written = { readonly json: string; readonly escaped: string; readonly bytes: number };

const escapeText = (json: string) => JSON.stringify(json).slice(1, -1);

export function written(json: string): Written {
  return { json, escaped: escapeText(json), bytes: textBytes(json) };
}

export function write(value: Json): Written {
  return written(JSON.stringify(value));
}

/** An object's members, without its braces. */
export function members(object: JsonObject): Written {
  return written(JSON.stringify(object).slice(1, -1));
}

export function joined(parts: readonly Written[]): Written {
  let [json, escaped, bytes] = ["", "", 0];
  // `join` would copy each part, and the whole is copied again when it is sent.
  for (const part of parts) {
    if (part.bytes === 0) continue;
    const comma = bytes === 0 ? "" : ",";
    json += comma + part.json;
    escaped += comma + part.escaped;
    bytes += comma.length + part.bytes;
  }
  return { json, escaped, bytes };
}

/** A member whose value is a list. `key` must need no escaping. */
export function listMember(key: string, items: readonly Written[]): Written {
  const { json, escaped, bytes } = joined(items);
  return { json: `"${key}":[${json}]`, escaped: `\\"${key}\\":[${escaped}]`, bytes: key.length + 5 + bytes };
}

/** A successful result. Read it with `jsonOf` or `writeResult`. */
export class WrittenAnswer {
  readonly ok = true;
  readonly json: string;
  readonly escaped: string;

  constructor(parts: readonly Written[]) {
    const { json, escaped } = joined([OK, ...parts]);
    [this.json, this.escaped] = [`{${json}}`, `{${escaped}}`];
  }
}

const OK = members({ ok: true });

export function jsonOf(result: JsonObject | WrittenAnswer): string {
  return result instanceof WrittenAnswer ? result.json : JSON.stringify(result);
}

export function writeResult(result: JsonObject | WrittenAnswer): Omit<Written, "bytes"> {
  if (result instanceof WrittenAnswer) return result;
  const json = JSON.stringify(result);
  return { json, escaped: escapeText(json) };
}
