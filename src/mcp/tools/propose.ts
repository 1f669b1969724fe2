import Type from "typebox";
import { LIMITS } from "../../law/limits.ts";
import { bytesOf, type Json } from "../../log/json.ts";
import { feeFor, review } from "../../referee/proposals.ts";
import { isRefusal, refuseFor } from "../../referee/refusal.ts";
import type { Proposal } from "../../referee/rows.ts";
import { type Played, runScenario, showLine } from "../../referee/scenario/run.ts";
import type { State } from "../../referee/state.ts";
import { cutRendering, inspectRendering } from "../../view/proposals.ts";
import { abridge, RESULT_BYTES } from "../../view/size.ts";
import { anything, flag, text, writing } from "../schema.ts";
import { defineTool, type Outcome } from "../tool.ts";

const DIFF_BYTES_LEAST = 600;

/** Failures come first and have the most room, since they are what the proposer must act on. */
function showTrial({ passed, ticks, fuel, lines }: Played): Json {
  const failures = abridge(lines.filter(({ ok }) => !ok).map(showLine), RESULT_BYTES / 3);
  const steps = abridge(lines.map(showLine), (RESULT_BYTES * 2) / 3 - bytesOf(failures));
  return { passed, ticks, fuel, failures, steps };
}

function rehearse(
  state: State,
  filer: Parameters<typeof feeFor>[1],
  patch: unknown,
  trial: unknown,
): Outcome {
  const amendment = review(state, patch);
  if (isRefusal(amendment)) return amendment;
  const played = trial === undefined ? undefined : runScenario(amendment.law, trial, "trial");
  if (played?.ok === false) {
    const what = "The patch is valid, but the trial is not. `rules` path language.trial gives its form.";
    return refuseFor("invalid_trial", what, played.problems);
  }
  const fee = feeFor(state, filer, amendment);
  const shown = played && showTrial(played);
  // The rendering is what a proposer must proofread, so the diff has only what that leaves.
  const room = RESULT_BYTES - bytesOf(shown);
  const whole = played ? "a dry run without a trial shows more" : "try its patches one at a time";
  const rendering = cutRendering(amendment.rendering.join("\n\n"), room - DIFF_BYTES_LEAST, whole);
  return {
    ok: true,
    dryRun: true,
    tier: amendment.tier,
    ...(isRefusal(fee) ? { cannotFile: fee.reason } : { fee }),
    trial: shown,
    rendering,
    diff: abridge(amendment.diff, Math.min(RESULT_BYTES / 3, room - bytesOf(rendering))),
  };
}

export const propose = defineTool({
  name: "propose",
  audience: "officers",
  writes: true,
  input: writing({
    patch: anything(
      "One patch (an object with a `kind`), or a bill: an array of patches that applies whole or not at all.",
    ),
    title: text("A short title for the docket. By default, one is made from the patch.", LIMITS.titleLength),
    rationale: text("Your case to the voters.", LIMITS.rationaleLength),
    dryRun: flag("Check it for free, and see its tier, its plain-text rendering and its diff."),
    trial: Type.Optional(
      anything(
        "A scenario to play under the amended law, for free. It implies dryRun. See `rules` path language.trial.",
      ),
    ),
    repair: flag("File free, whatever your balance. Only revert and param.set patches, once in 100 ticks."),
  }),
  description: ({ params }) =>
    "Propose a change to the law: a param, a name, a new type, verb or trigger, the lattice itself, or a revert. Read `rules` paths language and examples first, and try it with dryRun: true, which is free. " +
    `An invalid patch is refused free, with every problem named. A valid one costs ${params.proposal_cost} currency and goes to a weighted vote; you must vote too. ` +
    `Below ${params.quorum_floor} inhabitants it applies at once, as provisional law. ` +
    'Example: {"patch": {"kind": "text.set", "path": "text.world_name", "value": "Meridian"}, "title": "Name the world"}',
  run({ world, caller }, { patch, title, rationale = "", dryRun, trial, repair = false }) {
    const { state } = world;
    if (dryRun || trial !== undefined) return rehearse(state, { proposer: caller, repair }, patch, trial);

    const filed = world.submit({
      kind: "propose",
      proposer: caller,
      patch: patch as Json,
      title: title ?? "",
      rationale,
      repair,
    });
    if (!filed.ok) return filed;
    const proposal = state.proposal(state.tables.proposals.size) as Proposal;
    const { id: proposalId, status, tier, provisional, terms } = proposal;
    const rendering = cutRendering(
      proposal.rendering.join("\n\n"),
      RESULT_BYTES / 3,
      inspectRendering(proposalId),
    );
    const resolutionTick = terms?.resolutionTick ?? null;
    return {
      ok: true,
      proposalId,
      title: proposal.title,
      status,
      tier,
      provisional,
      resolutionTick,
      version: state.law.version,
      rendering,
    };
  },
});
