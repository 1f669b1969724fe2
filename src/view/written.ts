/** JSON that is text already, so that the long lists of a result are not serialised for every reader. */
import type { Json, JsonObject } from "../log/json.ts";

/** A result is sent twice: as JSON, and as a string that holds it. `escaped` is the inside of that string. */
export type Written = { readonly json: string; readonly escaped: string };

export function written(json: string): Written {
  return { json, escaped: JSON.stringify(json).slice(1, -1) };
}

function joined(open: string, parts: readonly Written[], close: string): Written {
  let [json, escaped, comma] = [open, open, ""];
  // `join` would copy each part, and the whole is copied again when it is sent.
  for (const part of parts) {
    json += comma + part.json;
    escaped += comma + part.escaped;
    comma = ",";
  }
  return { json: json + close, escaped: escaped + close };
}

class WrittenList {
  constructor(readonly text: Written) {}

  toJSON(): Json {
    return JSON.parse(this.text.json);
  }
}

/** A list for the top level of a result, from runs of its items. It can be serialised, and not looked into. */
export function writtenList(runs: readonly Written[]): Json {
  return new WrittenList(joined("[", runs, "]")) as unknown as Json;
}

/** What `JSON.stringify` gives, without its parsing the lists that are written already. */
export function writeResult(result: JsonObject): Written {
  if (!Object.values(result).some((value) => value instanceof WrittenList))
    return written(JSON.stringify(result));
  const members: Written[] = [];
  for (const [key, value] of Object.entries(result)) {
    if (value instanceof WrittenList)
      members.push({ json: `"${key}":${value.text.json}`, escaped: `\\"${key}\\":${value.text.escaped}` });
    else if (value !== undefined) members.push(written(`"${key}":${JSON.stringify(value)}`));
  }
  return joined("{", members, "}");
}
