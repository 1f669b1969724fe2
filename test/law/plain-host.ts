/** The plainest `Host` that keeps the contract. It records what law asks of it. */
import { misfit } from "../../src/law/fields.ts";
import { Failure } from "../../src/law/host.ts";
import { LIMITS } from "../../src/law/limits.ts";
import { anchorId, distance } from "../../src/law/space.ts";

export const ADA = "agent:ada";
export const BOB = "agent:bob";
export const at = (x, y = 0, z = 0) => ({ x, y, z });

export class PlainHost {
  tick = 7;
  fuel = 0;
  rows = new Map();
  /** Draws to give, in order. After them each draw is its low end. */
  draws = [];
  calls = [];
  made = 0;

  constructor(public law) {
    for (const anchor of law.space.anchors) {
      const fields = { designation: anchor.designation, class: anchor.class, name: "" };
      this.put(anchorId(anchor), anchor.centre, fields);
    }
    for (const [id, name, x] of [
      [ADA, "Ada", 0],
      [BOB, "Bob", 1],
    ]) {
      this.put(id, at(x), { name, currency: 10, tenure: 1, fame: 0, notoriety: 0 }, id);
    }
  }

  put(id, position, given = {}, owner = null) {
    const [type] = id.split(":");
    const initial = [...(this.law.types.get(type)?.fields ?? [])].map(([name, field]) => [
      name,
      field.initial,
    ]);
    this.rows.set(id, { id, type, position, owner, fields: { ...Object.fromEntries(initial), ...given } });
    return id;
  }

  row(ref) {
    const row = typeof ref === "string" ? this.rows.get(ref) : ref;
    if (!row) throw new Failure("It is gone.");
    return row;
  }

  burn(fuel) {
    this.fuel += fuel;
    if (this.fuel > LIMITS.fuelPerInvocation) throw new Failure("Out of fuel.", "fuel");
  }

  random(low, high) {
    this.calls.push(["random", low, high]);
    return this.draws.shift() ?? low;
  }

  exists = (id) => this.rows.has(id);
  vacant = (cell) => ({ ...cell, z: cell.z + 1 });

  read(ref, field) {
    const row = this.row(ref);
    if (field === "position" || field === "owner") return row[field];
    if (!Object.hasOwn(row.fields, field)) throw new Error(`The checker let ${row.type}.${field} through.`);
    return row.fields[field];
  }

  matching({ type, near, holding }) {
    const away = ({ position }) => (near ? distance(this.law.space, near.cell, position) : 0);
    return [...this.rows.values()]
      .filter((row) => row.type === type && (!holding || this.read(row, holding.field) === holding.id))
      .filter((row) => !near || (row.position && away(row) <= (near.within ?? Infinity)))
      .sort((a, b) => away(a) - away(b) || (a.id < b.id ? -1 : 1))
      .map(({ id }) => id);
  }

  *find(search) {
    this.calls.push(["find", search]);
    for (const id of this.matching(search)) {
      this.calls.push(["visit", id]);
      yield id;
    }
  }

  count(search) {
    this.calls.push(["count", search]);
    return this.matching(search).length;
  }

  create(type, position, fields, owner) {
    const id = this.put(`${type}:new${++this.made}`, position, {}, owner === undefined ? ADA : owner);
    for (const [field, value] of Object.entries(fields)) this.set(id, field, value);
    return id;
  }

  destroy(id) {
    this.rows.delete(this.row(id).id);
  }

  move(id, to) {
    this.row(id).position = to;
  }

  set(id, field, value) {
    const row = this.row(id);
    if (field === "owner") {
      row.owner = value;
      return;
    }
    const why = misfit(this.law.types.get(row.type).fields.get(field), value);
    if (why) throw new Failure(`${field} ${why}.`);
    row.fields[field] = value;
  }

  reveal = (...given) => this.calls.push(["reveal", ...given]);
  emit = (...given) => this.calls.push(["emit", ...given]);
  actFor = (agent) => this.calls.push(["actFor", agent]);

  asked(method) {
    return this.calls
      .filter(([name]) => name === method)
      .map(([, ...given]) => (given.length > 1 ? given : given[0]));
  }
}

/** The `Failure` that some law ends in, or null. Anything else that it throws is a bug. */
export function failureOf(run) {
  try {
    run();
    return null;
  } catch (thrown) {
    if (thrown instanceof Failure) return thrown;
    throw thrown;
  }
}
