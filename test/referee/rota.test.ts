import { expect, test } from "vitest";
import { trigger, type, v } from "../support/laws.ts";
import { scene } from "../support/scene.ts";

const MILLS = 60;
const grind = { effect: "set_field", entity: v("mill"), field: "runs", value: { "+": [v("mill.runs"), 1] } };
const SHARES = {
  fuel: [{ effect: "emit", text: "x".repeat(4000), repeat: 10, to: v("mill.owner") }],
  creations: [{ effect: "create", type: "sack", repeat: 100 }],
};

test.each(Object.keys(SHARES))(
  "a trigger that is short of %s gets round to every match in turn",
  async (share) => {
    const { world, enact } = await scene(["Ada"]);
    await enact([
      type("mill", { runs: { type: "int" } }),
      type("sack"),
      trigger("build", "arrive", {
        effects: [{ effect: "create", type: "mill", repeat: MILLS, owner: v("self") }],
      }),
      // Each trigger that is due takes an equal share, whether or not it uses it.
      ...Array.from({ length: 20 }, (_, index) =>
        trigger(`idle_${index}`, "tick", { if: false, effects: SHARES.creations }),
      ),
      trigger("work", "tick", { each: { name: "mill", find: "mill" }, effects: [grind, ...SHARES[share]] }),
    ]);
    const runs = () =>
      Array.from(world.state.entities.ofType("mill"), ({ row }) => row)
        .sort((a, b) => (a.id < b.id ? -1 : 1))
        .map(({ fields }) => fields.runs);

    await world.tick();
    expect(runs()).toContain(0);

    await world.tick(4);
    const total = runs().reduce((sum, count) => sum + count);
    const dealtRound = Array.from({ length: MILLS }, (_, index) => Math.ceil((total - index) / MILLS) || 0);
    expect(total).toBeGreaterThan(MILLS);
    expect(runs()).toEqual(dealtRound);
  },
);
