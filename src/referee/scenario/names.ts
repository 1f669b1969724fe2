/** The names that a scenario has bound, and law's own expressions evaluated among them. */
import { type Catalog, readCatalog } from "../../law/catalog.ts";
import { Failure } from "../../law/host.ts";
import {
  bind,
  type Datum,
  type Frame,
  newSlot,
  openFrame,
  openScope,
  type Scope,
} from "../../law/language/scope.ts";
import type { Type } from "../../law/language/types.ts";
import type { Law } from "../../law/law.ts";
import { LIMITS } from "../../law/limits.ts";
import { Site } from "../../law/site.ts";
import { Draft } from "../draft.ts";
import { Invocation } from "../invocation.ts";
import { type Scratch, Stop } from "./scratch.ts";

const ENTITY_ID = /\b[a-z][a-z0-9_]*:[0-9a-f]{12}\b/g;

export class Names {
  private readonly bound = new Map<string, { readonly type: Type; readonly value: Datum }>();
  private readonly catalogs = new WeakMap<Law, Catalog>();
  private runs = 0;

  constructor(private readonly scratch: Scratch) {}

  set(name: string, type: Type, value: Datum): void {
    this.bound.set(name, { type, value });
  }

  /** A fresh scope, whose first slots are the bound names in order. */
  scope(): Scope {
    const { law } = this.scratch;
    const catalog = this.catalogs.get(law) ?? readCatalog(law.entries);
    this.catalogs.set(law, catalog);
    this.scratch.spend((this.bound.size ** 2) >> 2);
    let scope = openScope(catalog, null);
    for (const [name, { type }] of this.bound)
      scope = bind(scope, name, newSlot(scope), type, new Site("", []));
    return scope;
  }

  /** Runs what was compiled in such a scope. Later steps count on it, so a failure stops the scenario. */
  run<Result>(scope: Scope, work: (frame: Frame) => Result): Result {
    const allowance = { fuel: LIMITS.fuelPerInvocation, creations: 1 };
    const host = new Invocation(new Draft(this.scratch), allowance, "scenario", String(this.runs++));
    const frame = openFrame(scope, host, {});
    frame.slots.splice(0, this.bound.size, ...Array.from(this.bound.values(), ({ value }) => value));
    try {
      return work(frame);
    } catch (thrown) {
      throw thrown instanceof Failure ? new Stop(thrown.reason) : thrown;
    }
  }

  /** Puts names in place of the ids that have one. */
  spell(text: string): string {
    const names = new Map(Array.from(this.bound, ([name, { value }]) => [value, name] as const).reverse());
    return text.replace(ENTITY_ID, (id) => names.get(id) ?? id);
  }
}
