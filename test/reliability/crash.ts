/** npm run crash -- [--kills N] [--seed N] */
import { parseArgs } from "node:util";
import { crashRepeatedly } from "./crashing.ts";

const { values } = parseArgs({
  options: { kills: { type: "string", default: "200" }, seed: { type: "string", default: "1" } },
});
const onKill = (count) => console.error(`kill ${count} at ${Math.round(process.uptime())} s`);
console.log(await crashRepeatedly({ kills: Number(values.kills), seed: values.seed, onKill }));
