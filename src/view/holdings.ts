import { AGENT } from "../law/values.ts";
import { bytesOf, type Json, type JsonObject } from "../log/json.ts";
import type { State } from "../referee/state.ts";
import { listEntity } from "./entities.ts";
import { withDescription } from "./narration.ts";
import { abridge } from "./size.ts";

/** What an inhabitant owns, a line to a type. If room is short, descriptions stand in for fields. */
export function showHoldings(state: State, owner: string, bytes: number): Json {
  const holdings: JsonObject[] = [];
  for (const type of state.law.types.keys()) {
    const held = state.entities.holding(type, "owner", owner);
    if (type === AGENT || held.size === 0) continue;
    // One is shown whole. Of more, any choice would be arbitrary, and `observe` lists them by distance.
    const [only] = held.size === 1 ? held : [];
    if (only) {
      const { id, position, description, fields } = withDescription(
        state,
        listEntity(state, owner, only.row, null),
      );
      holdings.push({ id, type, position, description, fields });
    } else holdings.push({ type, count: held.size, how: `observe {type: "${type}"}` });
  }
  if (bytesOf(holdings) <= bytes) return holdings;
  return abridge(
    holdings.map(({ fields: _fields, ...brief }) => brief),
    bytes,
  );
}
