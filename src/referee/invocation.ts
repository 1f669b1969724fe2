/** One transaction of running law: an act or a trigger's run, with its hooks and guards. */
import { misfit } from "../law/fields.ts";
import { type Audience, Failure, type Host, type Search } from "../law/host.ts";
import type { EntityType, Law } from "../law/law.ts";
import { LIMITS } from "../law/limits.ts";
import { contains, sameCell, showCell, wrapped } from "../law/space.ts";
import { AGENT, ANCHOR, type Entity, type Ref, typeOfId, type Value, type Vec } from "../law/values.ts";
import { blake3, drawFrom } from "../log/hash.ts";
import { own } from "../log/json.ts";
import { rewritten } from "./conform.ts";
import type { Draft, EventHead } from "./draft.ts";
import { EVERYWHERE } from "./earshot.ts";
import { type Allowance, NOTICE_FUEL, OUT_OF_FUEL, ROW_FUEL, STEP_FUEL, sizeFuel, sizeOf } from "./fuel.ts";
import { EVERYONE } from "./perception.ts";
import { readField } from "./read-field.ts";
import { ARBITER } from "./rows.ts";
import { anchorEntities, type Charges, count, find } from "./search.ts";
import type { State } from "./state.ts";
import { nearestWhere } from "./vacancy.ts";

/** An entity that the transaction wrote: how it was before, and on whose behalf. */
type Touch = { readonly before: Entity | null; readonly by: string | null };

/** The most agents that a field stays revealed to by name. All of them still get the notice. */
const REVEALED_TO_MOST = 32;

export class Invocation implements Host {
  readonly law: Law;
  readonly tick: number;
  readonly touched = new Map<string, Touch>();
  /** Logged only if the transaction holds. */
  readonly notices: EventHead[] = [];
  /** The registry path of the law that is running. */
  rule = "";
  actor: string | null = null;
  created = 0;
  protected readonly state: State;
  private fuel = LIMITS.fuelPerInvocation;
  private draws = 0;

  constructor(
    private readonly draft: Draft,
    private readonly allowance: Allowance,
    private readonly secret: string,
    /** What the draws are keyed by, beside the secret and the rule. */
    private readonly subject: string,
  ) {
    this.state = draft.state;
    this.law = this.state.law;
    this.tick = this.state.clock.tick;
  }

  burn(fuel: number): void {
    const left = Math.min(this.fuel, this.allowance.fuel);
    const spent = Math.min(fuel, left);
    this.fuel -= spent;
    this.allowance.fuel -= spent;
    this.state.spend(spent);
    if (fuel > left) throw OUT_OF_FUEL;
  }

  /** Lifts the bound on one invocation, for listing the subjects of a trigger. Its allowance still holds. */
  unbounded(): this {
    this.fuel = Number.POSITIVE_INFINITY;
    return this;
  }

  random(low: number, high: number): number {
    return low + (drawFrom(this.nextDraw()) % (high - low + 1));
  }

  exists(id: string): boolean {
    return this.lookUp(id) !== undefined;
  }

  read(ref: Ref, field: string): Value {
    return readField(this.state, typeof ref === "string" ? this.entity(ref) : ref, field);
  }

  find(search: Search): Iterable<string> {
    return find(this.state, search, this.charges());
  }

  count(search: Search): number {
    return count(this.state, search, this.charges());
  }

  vacant(cell: Vec): Vec {
    const found = nearestWhere(this.law.space, cell, (candidate) => {
      this.burn(2);
      return !this.state.entities.hasSolid(candidate);
    });
    if (found === null) throw new Failure(`No cell near ${showCell(cell)} is vacant.`);
    return found;
  }

  create(
    typeName: string,
    at: Vec | null,
    given: Entity["fields"],
    owner: string | null | undefined,
  ): string {
    const type = this.law.types.get(typeName) as EntityType;
    const fields: Record<string, Value> = {};
    for (const [name, field] of type.fields) {
      fields[name] = Object.hasOwn(given, name)
        ? this.fitted(type, name, given[name] as Value)
        : field.initial;
    }
    const position = at && this.enter(type, at);
    this.checkRoomFor(type);
    let id: string;
    do id = `${typeName}:${blake3(this.nextDraw()).slice(0, 12)}`;
    while (this.state.tables.entities.has(id));
    this.created++;
    const ownerId = owner === undefined ? this.actor : owner;
    this.write(id, null, { id, type: typeName, position, owner: ownerId, fields, version: this.law.version });
    return id;
  }

  destroy(id: string): void {
    const entity = this.writable(id);
    if (entity.type === AGENT) throw new Failure("An agent cannot be destroyed.");
    this.write(id, entity, null);
  }

  move(id: string, to: Vec): void {
    const entity = this.writable(id);
    if (sameCell(entity.position, wrapped(this.law.space, to))) return;
    const position = this.enter(this.typeOf(entity), to);
    this.write(id, entity, rewritten(entity, this.law.version, { position }));
  }

  set(id: string, field: string, value: Value): void {
    const entity = this.writable(id);
    const { version } = this.law;
    if (field === "owner") {
      if (entity.type === AGENT) throw new Failure("An agent owns itself, and cannot be given away.");
      this.write(id, entity, rewritten(entity, version, { owner: value as string | null }));
      return;
    }
    const fields = { ...entity.fields, [field]: this.fitted(this.typeOf(entity), field, value) };
    if (entity.revealed && entity.fields[field] !== value) {
      // A reveal shows one value. The next is veiled again.
      const { [field]: _, ...revealed } = entity.revealed;
      this.write(id, entity, rewritten(entity, version, { fields, revealed }));
    } else {
      this.write(id, entity, rewritten(entity, version, { fields }));
    }
  }

  reveal(id: string, field: string, to: string | null): void {
    const entity = this.writable(id);
    const value = readField(this.state, entity, field);
    const known = own(entity.revealed ?? {}, field) ?? [];
    const everyone = to === null || known.includes(EVERYONE);
    const audience = everyone ? [EVERYONE] : [...new Set([...known, to])].slice(-REVEALED_TO_MOST);
    const revealed = { ...entity.revealed, [field]: audience };
    this.write(id, entity, rewritten(entity, this.law.version, { revealed }));
    this.notify("law.revealed", { entity: id, field, value }, to === null ? "everyone" : { to });
  }

  emit(text: string, audience: Audience): void {
    this.notify("law.emitted", { text }, audience);
  }

  actFor(agent: string | null): void {
    this.actor = agent;
  }

  protected lookUp(id: string): Entity | undefined {
    const entity = this.state.entities.get(id);
    if (entity !== undefined || typeOfId(id) !== ANCHOR) return entity;
    this.burn(this.law.space.anchors.length);
    return anchorEntities(this.law).find((anchor) => anchor.id === id);
  }

  protected charges(): Charges {
    return { rows: (rows) => this.burn(2 * rows), places: (places) => this.burn(1 + (places >> 2)) };
  }

  protected payToWrite(before: Entity | null, after: Entity | null): void {
    const size = after ? sizeOf(after) : 0;
    this.burn(ROW_FUEL + sizeFuel(size));
    // The referee rewrites rows for nothing, to pay income and to sweep, so none may grow without end.
    if (after && size > LIMITS.entityCharacters && (before === null || size > sizeOf(before))) {
      throw new Failure(
        `The fields of one ${after.type} may come to ${LIMITS.entityCharacters} characters, and no more.`,
      );
    }
  }

  protected checkOccupancy(type: EntityType, cell: Vec): void {
    const { entities } = this.state;
    if (type.solid && entities.hasSolid(cell)) throw new Failure(`${showCell(cell)} is occupied.`);
    // A body is always let in, so that nobody can be walled in with things that are not solid.
    if (type.name !== AGENT && entities.at(cell).length >= LIMITS.entitiesPerCell) {
      throw new Failure(`${showCell(cell)} holds ${LIMITS.entitiesPerCell} entities, which is the limit.`);
    }
  }

  protected checkRoomFor({ name }: EntityType): void {
    const { entities, population } = this.state;
    if (this.created >= this.allowance.creations) {
      throw new Failure("Its share of this tick's creations is used up.");
    }
    if (entities.ofType(name).size >= LIMITS.entitiesPerType) {
      throw new Failure(`There are ${LIMITS.entitiesPerType} entities of type ${name}, which is the limit.`);
    }
    if (entities.size - population >= LIMITS.entities) {
      throw new Failure(`The world holds ${LIMITS.entities} entities, which is the limit.`);
    }
  }

  private nextDraw(): string {
    this.burn(STEP_FUEL);
    return `${this.secret}/${this.rule}/${this.subject}/${this.draws++}`;
  }

  private entity(id: string): Entity {
    const entity = this.lookUp(id);
    if (entity === undefined) throw new Failure(`${id} no longer exists.`);
    return entity;
  }

  private writable(id: string): Entity {
    if (typeOfId(id) === ANCHOR) throw new Failure("An anchor can be changed only by a vote.");
    return this.entity(id);
  }

  private typeOf(entity: Entity): EntityType {
    return this.law.types.get(entity.type) as EntityType;
  }

  private fitted(type: EntityType, name: string, value: Value): Value {
    const field = type.fields.get(name);
    const fault = field === undefined ? "does not exist" : misfit(field, value);
    if (fault !== null) throw new Failure(`${type.name}.${name} ${fault}.`);
    return value;
  }

  private enter(type: EntityType, at: Vec): Vec {
    const { space } = this.law;
    const cell = wrapped(space, at);
    if (!contains(space, cell)) {
      const far = { x: space.axes.x.size - 1, y: space.axes.y.size - 1, z: space.axes.z.size - 1 };
      throw new Failure(
        `${showCell(cell)} is outside the lattice, which runs from (0, 0, 0) to ${showCell(far)}.`,
      );
    }
    this.checkOccupancy(type, cell);
    return cell;
  }

  private write(id: string, before: Entity | null, after: Entity | null): void {
    this.payToWrite(before, after);
    if (!this.touched.has(id)) this.touched.set(id, { before, by: this.actor });
    this.draft.put("entities", id, after);
  }

  private notify(
    type: EventHead["type"],
    data: { text: string } | Entity["fields"],
    audience: Audience,
  ): void {
    const isSent = audience !== "everyone" && "to" in audience;
    this.burn(NOTICE_FUEL[isSent ? "sent" : "aired"] + sizeFuel(JSON.stringify(data).length));
    // The Arbiter is the actor: a notice that carries far must not say who set it off.
    const head = { type, actor: ARBITER, rule: this.rule, data };
    if (isSent) this.notices.push({ ...head, to: [audience.to] });
    else if (audience === "everyone") this.notices.push({ ...head, earshot: EVERYWHERE });
    else {
      const at = wrapped(this.law.space, audience.near);
      this.notices.push({ ...head, earshot: { at, within: audience.within } });
    }
  }
}
