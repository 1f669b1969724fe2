/** A scratch world: a registry, stand-ins and nothing else. It runs on the real `step`, against one tank of fuel. */
import { amend } from "../../law/amend.ts";
import type { Entries, Law, Problem } from "../../law/law.ts";
import { LIMITS } from "../../law/limits.ts";
import { AGENT } from "../../law/values.ts";
import { blake3 } from "../../log/hash.ts";
import { bytesOf, type Json, type JsonObject } from "../../log/json.ts";
import type { Write } from "../../log/record.ts";
import { Draft } from "../draft.ts";
import { amendRegistry } from "../enactment.ts";
import { STEP_FUEL } from "../fuel.ts";
import { State } from "../state.ts";
import { type Input, type Stepped, step } from "../step.ts";

/** Ends a scenario early. Unlike a `Failure`, no transaction catches it, so it stops even a tick. */
export class Stop {
  constructor(readonly reason: string) {}
}

const FUEL_PER_REGISTRY_BYTE = 3;

const secretOf = (tick: number) => `scenario/${tick}`;

export class Scratch extends State {
  fuelUsed = 0;
  /** Ids by name. */
  readonly standIns = new Map<string, string>();

  /** `entries` are the law's, but for the values of params. */
  constructor(law: Law, entries: Entries) {
    super();
    this.standing = law;
    const registry = [...entries];
    const commitment = blake3(secretOf(0));
    step(this, { kind: "genesis", world: "scratch", publicKey: "", commitment, at: 0, registry });
    // Rows carry the version that they were written under, which must not predate their types.
    new Draft(this).setClock({ version: law.version });
    this.fuelUsed = 0;
  }

  override spend(fuel: number): void {
    this.fuelUsed += fuel;
    if (this.fuelUsed > LIMITS.trialFuel) throw new Stop(`It used all of its ${LIMITS.trialFuel} fuel.`);
  }

  /** The referee's own writes burn no fuel, but here they must count. A rollback writes too, so this never throws. */
  override write(write: Write): JsonObject | undefined {
    this.fuelUsed += STEP_FUEL;
    return super.write(write);
  }

  submit(input: Input) {
    this.spend(STEP_FUEL);
    return step(this, input);
  }

  /** Returns the refusal's reason, if the name cannot be had. */
  admit(name: string, called = name): string | undefined {
    const id = `${AGENT}:${blake3(name).slice(0, 12)}`;
    this.submit({ kind: "register", id });
    const named = this.submit({ kind: "name", identity: id, name: called, entropy: name });
    if (!named.ok) return named.reason;
    this.standIns.set(name, id);
    return undefined;
  }

  /** Every stand-in is present in every tick. */
  closeTick(): Stepped {
    const { tick } = this.clock;
    if (tick === LIMITS.trialTicks) throw new Stop(`It used all of its ${LIMITS.trialTicks} ticks.`);
    const commitment = blake3(secretOf(tick + 1));
    const closed = this.submit({ kind: "tick", secret: secretOf(tick), commitment, at: 0 }) as Stepped;
    for (const identity of this.standIns.values()) this.submit({ kind: "presence", identity });
    return closed;
  }

  /** Returns what is wrong with the patch, if it did not apply. Checking one is work on the whole registry. */
  amend(patch: Json): readonly Problem[] {
    this.spend(FUEL_PER_REGISTRY_BYTE * bytesOf([patch, ...this.law.entries]));
    const amendment = amend(this.law, patch, this.circumstances());
    if (!amendment.ok) return amendment.problems;
    amendRegistry(new Draft(this), amendment, String);
    return [];
  }
}
