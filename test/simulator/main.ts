/** `npm run simulate` */
import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError } from "commander";
import { simulate } from "./life.ts";
import { catchPlanted } from "./planted.ts";

function whole(text) {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

const { seed, inputs, planted } = new Command("npm run simulate --")
  .description("Live random worlds, and check every reply against a separate model.")
  .option("--seed <n>", "the first life's seed; each life takes the next", whole, randomInt(2 ** 32))
  .option("--inputs <n>", "how many calls and ticks to make", whole, 100_000)
  .option("--planted [pattern]", "plant each known bug (that matches) in a copy, and require a failure")
  .parse()
  .opts();

console.log(`Seed ${seed}.`);
if (planted) {
  process.exitCode = catchPlanted(new RegExp(planted === true ? "" : planted), seed, inputs) ? 0 : 1;
} else {
  const began = performance.now();
  const counts = await simulate(seed, inputs, (so) => {
    if (so.lives % 5 === 0) console.log(`${so.lives} lives, ${so.inputs} inputs, ${so.records} records.`);
  });
  for (const what of Object.keys(counts).sort()) console.log(String(counts[what]).padStart(9), what);
  const seconds = Math.round((performance.now() - began) / 1000);
  console.log(`${counts.inputs} inputs in ${counts.lives} lives, all clean, in ${seconds} s.`);
}
