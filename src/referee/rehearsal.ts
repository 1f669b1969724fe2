/**
 * Tries an intent before admitting it, so that an illegal one is refused free. A free refusal must
 * teach the caller nothing, so a rehearsal gives up as soon as it would touch what the caller cannot
 * perceive now, whether or not anything is there.
 */
import type { Search } from "../law/host.ts";
import { LIMITS } from "../law/limits.ts";
import { AGENT, ANCHOR, type Entity, idOf, type Ref, typeOfId, type Value } from "../law/values.ts";
import type { Draft } from "./draft.ts";
import { type Allowance, ROW_FUEL } from "./fuel.ts";
import { Invocation } from "./invocation.ts";
import { isVeiledFrom, perceives, type Sight, sees, sightOf } from "./perception.ts";
import { isOrder, type Order, performOrder, transact } from "./perform.ts";
import { IDENTITY_FIELDS, readField } from "./read-field.ts";
import type { Charges } from "./search.ts";

const UNKNOWABLE = Symbol("the caller cannot know");
const SEARCH_FUEL = 500;

type Stage = {
  readonly draft: Draft;
  readonly sight: Sight;
  /** The entities that the rehearsal has written, as they really are. Null for those it made up. */
  readonly real: Map<string, Entity | null>;
  readonly allowance: Allowance;
};

class Rehearsal extends Invocation {
  constructor(
    private readonly stage: Stage,
    subject: string,
  ) {
    super(stage.draft, stage.allowance, "rehearsal", subject);
  }

  override random(): never {
    throw UNKNOWABLE;
  }

  override vacant(): never {
    throw UNKNOWABLE;
  }

  override exists(id: string): boolean {
    return typeOfId(id) === AGENT || super.exists(id);
  }

  override read(ref: Ref, field: string): Value {
    const id = idOf(ref);
    const isOpen = field === "id" || field === "type" || field === "owner" || IDENTITY_FIELDS.has(field);
    if (isOpen && typeOfId(id) === AGENT) return readField(this.state, this.state.body(id), field);
    const real = this.really(id);
    if (real && isVeiledFrom(this.law, this.stage.sight.self, real, field)) throw UNKNOWABLE;
    return super.read(ref, field);
  }

  override find(search: Search): Iterable<string> {
    this.checkInSight(search);
    return super.find(search);
  }

  override count(search: Search): number {
    this.checkInSight(search);
    return super.count(search);
  }

  override reveal(): never {
    throw UNKNOWABLE;
  }

  /** The size of a row would measure its veiled text. */
  protected override payToWrite(): void {
    this.burn(ROW_FUEL);
  }

  protected override lookUp(id: string): Entity | undefined {
    const real = this.really(id);
    const known = real === null || typeOfId(id) === ANCHOR || (real && perceives(this.stage.sight, real));
    if (!known) throw UNKNOWABLE;
    return super.lookUp(id);
  }

  /** How many places a search looks in depends on what is hidden elsewhere, so each is charged as a large one. */
  protected override charges(): Charges {
    return { ...super.charges(), places: () => this.burn(SEARCH_FUEL) };
  }

  protected override checkOccupancy(): void {}

  protected override checkRoomFor(): void {}

  private really(id: string): Entity | null | undefined {
    if (this.stage.real.has(id)) return this.stage.real.get(id);
    const touch = this.touched.get(id);
    return touch ? touch.before : this.state.entities.get(id);
  }

  private checkInSight({ type, near, holding }: Search): void {
    const { sight } = this.stage;
    if (type === ANCHOR || (holding?.field === "owner" && holding.id === sight.self)) return;
    if (holding && this.law.types.get(type)?.fields.get(holding.field)?.visibility === "veiled")
      throw UNKNOWABLE;
    if (near === undefined || near.within === null || !sees(sight, near.cell, near.within)) throw UNKNOWABLE;
  }
}

export type Verdict =
  | { readonly outcome: "legal" | "unknown" }
  | { readonly outcome: "illegal"; readonly index: number; readonly reason: string };

/** Plays the actor's queued intents and then the new ones, and leaves the state as it was. */
export function rehearse(draft: Draft, actor: string, fresh: readonly Order[]): Verdict {
  const { state, savepoint } = draft;
  const allowance = { fuel: LIMITS.fuelPerInvocation, creations: 0 };
  const stage: Stage = { draft, sight: sightOf(state, actor), real: new Map(), allowance };
  const queued = state.intentsOf(actor).filter(isOrder);
  try {
    for (const [place, intent] of [...queued, ...fresh].entries()) {
      const rehearsal = new Rehearsal(stage, intent.id);
      const failure = transact(draft, rehearsal, () => performOrder(draft, rehearsal, intent));
      if (failure !== null) {
        const index = place - queued.length;
        if (index < 0 || failure.kind === "fuel") return { outcome: "unknown" };
        return { outcome: "illegal", index, reason: failure.reason };
      }
      for (const [id, { before }] of rehearsal.touched) if (!stage.real.has(id)) stage.real.set(id, before);
    }
    return { outcome: "legal" };
  } catch (thrown) {
    if (thrown !== UNKNOWABLE) throw thrown;
    return { outcome: "unknown" };
  } finally {
    draft.rollBack(savepoint);
  }
}
