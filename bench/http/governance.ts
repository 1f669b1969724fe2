/** What grows with politics: a long docket, a large registry, and the reads that follow an enactment. */
import { once } from "../once.ts";
import { count, percentiles, type Suite } from "../row.ts";
import { drive, sustain } from "./load.ts";
import { get } from "./requests.ts";
import { OK, type Served, withServer } from "./served.ts";
import { naming } from "./tools.ts";

type Read = readonly [name: string, request: (served: Served, n: number) => string, expect: string];

const tool = (name: string): Read => [name, (served, n) => served.request(n, name, {}), OK];
const route = (path: string, expect: string): Read => [`GET ${path}`, () => get(path), expect];

const BILL_PATCHES = 32;
const ENACTMENTS = 10;

export const longDocket: Suite = (bench) =>
  withServer(bench, { inhabitants: 1000, params: { proposal_cost: 0 } }, async (start) => {
    const most = bench.quick ? 500 : 5000;
    const file = once(async () => {
      const served = await start();
      const request = (n: number) => served.request(n, "propose", { patch: naming(n) });
      return drive(served, { request, expect: '"status":"docketed"', ms: Infinity, most });
    });
    await bench.row({ name: `propose, up to ${count(most)} open proposals`, per: "call" }, file);
    const reads = [
      tool("whoami"),
      tool("docket"),
      route("/docket", '"pending":[{'),
      route("/proposals/7", '"ballots"'),
    ];
    for (const [name, request, expect] of reads) {
      await bench.row({ name: `${name}, ${count(most)} open proposals`, per: "call" }, async () => {
        await file();
        const served = await start();
        return sustain(served, { request: (n) => request(served, n), expect, ms: bench.quick ? 150 : 1000 });
      });
    }
  });

/** Below its quorum floor, a world enacts each proposal at once. */
const LAWGIVERS = {
  inhabitants: 10,
  preset: "frontier",
  params: { proposal_cost: 0, quorum_floor: 1000 },
} as const;

export const largeRegistry: Suite = (bench) =>
  withServer(bench, LAWGIVERS, async (start) => {
    const bills = bench.quick ? 4 : 32;
    const verb = (name: string) => ({ kind: "action.define", name, doc: "One verb of many.", cost: 1 });
    const enacted = once(async () => {
      const served = await start();
      for (let bill = 0; bill < bills; bill++) {
        const patch = Array.from({ length: BILL_PATCHES }, (_, n) => verb(`verb_${bill}_${n}`));
        await served.call(bill, "propose", { patch });
      }
      return served;
    });
    let enactments = 0;
    for (const [name, request, expect] of [tool("rules"), tool("observe"), route("/rules", '"verb_0_0"')]) {
      const row = `${name}, ${count(bills * BILL_PATCHES)} more verbs`;
      await bench.row({ name: row, per: "call" }, async () => {
        const served = await enacted();
        return sustain(served, { request: (n) => request(served, n), expect, ms: bench.quick ? 150 : 600 });
      });
      await bench.row({ name: `${row}, first after an enactment`, per: "call" }, async () => {
        const served = await enacted();
        const first = { request: () => request(served, 0), expect, ms: Infinity, most: 1, connections: 1 };
        const samplesMs: number[] = [];
        while (samplesMs.length < ENACTMENTS) {
          await served.call(enactments, "propose", { patch: verb(`late_${enactments++}`) });
          samplesMs.push((await drive(served, first)).p50Ms);
        }
        const spread = percentiles(samplesMs);
        return { ...spread, us: 1000 * spread.p50Ms };
      });
    }
  });
