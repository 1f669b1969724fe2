/**
 * Standing earned by acts. A witness counts by their own tenure and fame, and then rests, and only a
 * few count in one rest. So neither fresh identities nor a ring of friends can pump it.
 */
import { AGENT, type Vec } from "../law/values.ts";
import type { Draft } from "./draft.ts";
import { bySight, hearerAt, reaches } from "./earshot.ts";
import { Nearby } from "./nearby.ts";
import { hollowAt } from "./perception.ts";
import type { Order } from "./perform.ts";
import { upkeep } from "./room.ts";
import { ARBITER, type Deed, type Identity } from "./rows.ts";
import { credit, STANDING_KINDS, standingOf } from "./standing.ts";
import type { State } from "./state.ts";

/** The fame at which a witness counts double. */
const FAME_DOUBLES = 100;
/** No fuel pays for finding witnesses, so the search goes no further out once it has met this many. */
const CROWD = 128;

/** In thousandths. */
function credibility(state: State, witness: Identity): number {
  const { witness_tenure_full: full } = state.law.params;
  const fame = Math.min(standingOf(state, witness, "fame"), FAME_DOUBLES);
  return Math.floor((1000 * Math.min(witness.tenure, full) * (FAME_DOUBLES + fame)) / (full * FAME_DOUBLES));
}

/** The nearest seasoned inhabitants who are present, perceive the cell, and are not excluded. */
function onlookers(state: State, cell: Vec, most: number, excluded: readonly string[]): Identity[] {
  const { law, clock } = state;
  const earshot = bySight(law, cell);
  const furthest = earshot.vantage as number;
  for (let reach = Math.min(2, furthest); ; reach = Math.min(reach * 2, furthest)) {
    const around = new Nearby();
    const add = around.gather(AGENT);
    state.entities.near(AGENT, cell, reach, ({ row }, distance) => add(row, distance));
    const fit: Identity[] = [];
    for (const { entity } of around.inOrder()) {
      const onlooker = state.identity(entity.id) as Identity;
      if (onlooker.lastPresent !== clock.tick || onlooker.tenure < law.params.witness_tenure_min) continue;
      if (excluded.includes(entity.id) || !reaches(earshot, hearerAt(law.space, entity.position as Vec)))
        continue;
      if (fit.push(onlooker) === most) return fit;
    }
    if (around.count(AGENT) >= CROWD || reach >= furthest) return fit;
  }
}

/** Notes who saw an act that earns standing. The credit waits for the tick's release. */
export function witness(draft: Draft, { id, actor, verb }: Order & { kind: "act" }): void {
  const { state } = draft;
  const { law, clock } = state;
  const { tick } = clock;
  for (const kind of STANDING_KINDS) {
    const earned = law.verbs.get(verb)?.standing[kind];
    if (!earned) continue;
    const cell = state.body(actor).position;
    const key = `${actor}/${kind}`;
    const counted = state.tables.witnesses.get(key)?.counted ?? [];
    const resting = counted.filter(([, at]) => tick - at < law.params.witness_rest_ticks);
    const room = law.params.witnesses_max - resting.length;
    if (room <= 0 || hollowAt(law.space, cell)) continue;
    const seen = onlookers(state, cell, room, [actor, ...resting.map(([who]) => who)]);
    if (seen.length === 0) continue;

    const witnesses = seen.map((onlooker) => onlooker.id);
    const milli = earned * seen.reduce((sum, onlooker) => sum + credibility(state, onlooker), 0);
    draft.put("witnesses", key, { counted: [...resting, ...witnesses.map((who) => [who, tick] as const)] });
    draft.put("deeds", `${id}/${kind}`, { tick, actor, intentId: id, verb, kind, milli, witnesses });
  }
}

/** Credits the deeds of released ticks, oldest first. Those for which there is no room wait for the next close. */
export function creditDeeds(draft: Draft): void {
  const { tables, deedsByTick, clock } = draft.state;
  const credits = upkeep(draft);
  const released = [...deedsByTick.keys()].filter((tick) => tick <= (clock.horizon ?? -1));
  for (const tick of released.sort((a, b) => a - b)) {
    const settled = [...deedsByTick.get(tick)].sort().filter((key) => {
      const { actor, kind, milli, verb, intentId, witnesses } = tables.deeds.get(key) as Deed;
      return credits(() => credit(draft, actor, kind, milli, `verbs.${verb}`, { tick, intentId, witnesses }));
    });
    if (settled.length === 0) return;
    for (const key of settled) draft.put("deeds", key, null);
    draft.seal({ type: "deeds.settled", actor: ARBITER, rule: "constitution.standing", data: { tick } });
  }
}
