/** `agora law`: each file is judged alone, as a proposal to the empty world with the statutes that it requires. */
import { Command } from "commander";
import { amend } from "../law/amend.ts";
import { compileLaw } from "../law/compile.ts";
import { NOBODY_YET } from "../law/genesis.ts";
import type { Amendment, Problem } from "../law/law.ts";
import { runScenario, showLine } from "../referee/scenario/run.ts";
import { FolderError } from "../store/database.ts";
import { showProblemsIn } from "../world/files.ts";
import { loadGenesis } from "../world/genesis.ts";
import { readStatute, type Statute } from "../world/statutes.ts";
import { jsonOption } from "./options.ts";
import { examples, report } from "./output.ts";

/** `facts` go into the JSON, and `lines` to a reader. */
type Verdict = { readonly ok: boolean; readonly facts: object; readonly lines: readonly string[] };
type Options = { readonly json?: boolean; readonly verbose?: boolean };
type Judge = (statute: Statute, amendment: Amendment, options: Options) => Verdict;

/** Fixes the anchors, so that a scenario plays the same everywhere. */
const SEED = "scenario";

function faulty(file: string, problems: readonly Problem[]): Verdict {
  return { ok: false, facts: { problems }, lines: showProblemsIn(file, problems) };
}

const check: Judge = ({ path }, { tier, rendering }) => ({
  ok: true,
  facts: { tier, patches: rendering.length },
  lines: [`${path}: valid, at Layer ${tier}.`],
});

const show: Judge = ({ title, doc }, { tier, rendering }) => ({
  ok: true,
  facts: { title, doc, tier, rendering },
  lines: `${[`${title} (Layer ${tier})`, doc, ...rendering].filter(Boolean).join("\n\n")}\n`.split("\n"),
});

const test: Judge = ({ path, aboutPath, scenarios }, { law }, { verbose }) => {
  if (scenarios.length === 0) throw new FolderError(`${aboutPath}: there are no scenarios to play.`);
  const results = scenarios.map((scenario, index) => runScenario(law, scenario, `$.scenarios[${index}]`));
  const passed = results.filter((result) => result.ok && result.passed).length;
  const lines = results.flatMap((result, index) => {
    if (!result.ok) return faulty(aboutPath, result.problems).lines;
    const told = result.lines.filter(({ ok }) => verbose || !ok);
    const heading = `${aboutPath}: $.scenarios[${index}] ${result.passed ? "passed" : "failed"}: ${result.title}`;
    return told.length === 0 ? [] : [heading, ...told.map((line) => `  ${showLine(line)}`)];
  });
  return {
    ok: passed === results.length,
    facts: { scenarios: results },
    lines: [...lines, `${path}: ${passed} of ${results.length} scenarios passed.`],
  };
};

function judgeFile(file: string, judge: Judge, options: Options): Verdict {
  try {
    const statute = readStatute(file);
    const entries = loadGenesis({ statutes: statute.requires }, SEED);
    const amendment = amend(compileLaw(entries, 0), statute.patch, { ...NOBODY_YET, proposalId: 1 });
    return amendment.ok ? judge(statute, amendment, options) : faulty(file, amendment.problems);
  } catch (error) {
    if (!(error instanceof FolderError)) throw error;
    return { ok: false, facts: { error: error.message }, lines: [error.message] };
  }
}

function subcommand(name: string, description: string, judge: Judge): Command {
  return new Command(name)
    .description(description)
    .argument("<file...>", "a patch or a bill, as JSON")
    .addOption(jsonOption())
    .action((files: string[], options: Options) => {
      const verdicts = files.map((file) => ({ file, ...judgeFile(file, judge, options) }));
      const ok = verdicts.every((verdict) => verdict.ok);
      const facts = verdicts.map((verdict) => ({ file: verdict.file, ok: verdict.ok, ...verdict.facts }));
      report(options.json, { ok, files: facts }, ...verdicts.flatMap(({ lines }) => lines));
      if (!ok) process.exitCode = 1;
    });
}

export const lawCommand = new Command("law")
  .description(
    "check, test or read a law file; about/<its name>, beside it, holds `requires` and `scenarios`",
  )
  .addCommand(subcommand("check", "type-check it, and list every problem", check))
  .addCommand(subcommand("test", "play its scenarios", test).option("--verbose", "tell every step"))
  .addCommand(subcommand("show", "print it as plain text", show))
  .addHelpText("after", examples("agora law check tolls.json", "agora law test registry/statutes/*.json"));
