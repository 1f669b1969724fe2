/** A registry with a history, and no world around it: enough to enact, revert and undo. */
import { readFileSync } from "node:fs";
import { amend, undo } from "../../src/law/amend.ts";
import { compileLaw } from "../../src/law/compile.ts";
import { genesisEntries } from "../../src/law/genesis.ts";

export const readJson = (path) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"));

export const GENESIS = {
  seed: "statehouse",
  params: readJson("registry/params.json"),
  text: readJson("registry/text.json"),
  core: readJson("registry/core.json"),
  bills: [],
};

export const firstLaw = compileLaw(genesisEntries(GENESIS).entries, 0);

export class Statehouse {
  enactments = new Map();
  population = 1;

  constructor(public law = firstLaw) {}

  get circumstances() {
    return {
      proposalId: this.enactments.size + 1,
      population: this.population,
      identity: (name) => (["Ada L.", "agent:ada"].includes(name) ? "agent:ada" : undefined),
      enactment: (id) => this.enactments.get(id),
    };
  }

  try(patch) {
    return amend(this.law, patch, this.circumstances);
  }

  /** Returns the proposal's id. */
  enact(patch) {
    const result = this.try(patch);
    if (!result.ok) throw new Error(JSON.stringify(result.problems, null, 1));
    return this.record(result);
  }

  record(amendment) {
    const id = this.enactments.size + 1;
    this.enactments.set(id, { ...amendment, status: "applied", inForce: true });
    this.adopt(amendment);
    return id;
  }

  undo(id) {
    const result = undo(this.law, id, this.circumstances);
    this.adopt(result);
    this.enactments.get(id).status = "failed";
    return result;
  }

  adopt({ law, reverts, restores }) {
    this.law = law;
    for (const id of reverts) Object.assign(this.enactments.get(id), { inForce: false, status: "reverted" });
    for (const id of restores) Object.assign(this.enactments.get(id), { inForce: true, status: "applied" });
  }

  /** Each problem as `path: message hint`. */
  problems(patch) {
    const result = this.try(patch);
    return result.ok
      ? []
      : result.problems.map(({ path, message, hint }) => `${path}: ${message} ${hint ?? ""}`.trim());
  }

  entry(path) {
    return this.law.entries.get(path);
  }
}

/** A registry's content, apart from when each row came in. */
export const contentOf = ({ entries }) =>
  Object.fromEntries([...entries].map(([path, { since, ...row }]) => [path, row]));

export const v = (path) => ({ var: path });
export const self = v("self");
export const verb = (rest, name = "try") => ({ kind: "action.define", name, ...rest });
export const trigger = (when, rest, id = "watch") => ({ kind: "rule.define_trigger", id, when, ...rest });
export const type = (name, fields = {}) => ({ kind: "schema.define_type", name, fields });
export const extend = (name, fields) => ({ kind: "schema.extend_type", type: name, fields });
export const param = (name, value, define?) => ({ kind: "param.set", path: `params.${name}`, value, define });
export const text = (path, value) => ({ kind: "text.set", path: `text.${path}`, value });
export const space = (op, rest) => ({ kind: "space.op", op, ...rest });
export const resize = (axis, size) => space("resize", { axis, size });
export const revert = (proposalId) => ({ kind: "revert", proposalId });
export const moveTier = (path, tier) => ({ kind: "tier.move", path, tier });
export const say = (words = "hello") => ({ effect: "emit", text: words });

export const CRATE = type("crate", {
  load: { type: "int", min: 0, max: 9 },
  label: { type: "string", maxLength: 8 },
  state: { type: "string", enum: ["open", "shut"] },
  code: { type: "int", visibility: "veiled" },
  inside: { type: "ref", to: "crate" },
  thing: { type: "ref" },
  bound_for: { type: "vec" },
  currency: { type: "int", min: 0 },
});
