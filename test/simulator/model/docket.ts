/** Proposals, ballots and results. */
import assert from "node:assert/strict";
import { checkWeight, judged, param } from "./model.ts";

const RESULTS = ["proposal.enacted", "proposal.failed", "proposal.ratified", "proposal.undone"];

function open(model, proposal, rules, from, { writes }) {
  const { terms } = writes.find(([table]) => table === "proposals")[2];
  const recent = [...model.people.values()].filter(({ lastPresent }) => model.tick - lastPresent <= 100);
  checkWeight(model, recent, terms.eligibleWeight, "the eligible weight");
  const ticks = param(rules, proposal.tier === 1 ? "cooling_ticks_l1" : "voting_ticks_l2");
  Object.assign(proposal, {
    status: "docketed",
    due: from + Math.max(ticks, proposal.provisional ? 10 : 0),
    eligible: terms.eligibleWeight,
    threshold: param(rules, `threshold_l${proposal.tier}`),
    participation: param(rules, "participation"),
  });
  assert.equal(terms.resolutionTick, proposal.due, "the tick of the result");
}

function tallyOf({ ballots }) {
  const tally = { for: 0, against: 0, abstain: 0 };
  for (const { position, weight } of ballots.values()) tally[position] += weight;
  return tally;
}

function carries(proposal) {
  const { for: ayes, against: noes, abstain } = tallyOf(proposal);
  const quorate = (ayes + noes + abstain) * 300 >= proposal.eligible * proposal.participation;
  return quorate && ayes > noes && ayes * 300 >= (ayes + noes) * proposal.threshold;
}

/** Takes the new text of the law, and the news of what it put out of force or brought back. */
function amend(model, { type, data, writes }) {
  for (const [table, path, entry] of writes) {
    if (table !== "registry") continue;
    if (entry === null) model.registry.delete(path);
    else model.registry.set(path, entry);
  }
  for (const id of data.reverts) model.proposals[id - 1].status = "over";
  for (const id of data.restores) {
    const proposal = model.proposals[id - 1];
    assert.ok(!proposal.votedDown, `proposal ${id} was voted down, and has come back`);
    if (proposal.provisional) proposal.status = "provisional";
  }
  const { patch } = model.proposals[data.proposalId - 1];
  if (type === "proposal.enacted" && patch.kind === "param.set")
    assert.equal(model.registry.get(patch.path).value, patch.value, "the value that was enacted");
}

export function propose(model, person, { args, reply, events }) {
  const { patch, repair = false } = args;
  const fee = repair ? 0 : param(model, "proposal_cost");
  const pending = model.proposals.filter(
    ({ proposer, status, provisional }) => proposer === person && status === "docketed" && !provisional,
  );
  // Whether law is valid is the checker's business, and has its own tests.
  if (reply.code === "invalid_patch" || (repair && reply.code === "not_a_repair")) return;
  const reasons = {
    repair_used: repair && person.repairTick !== null && model.tick < person.repairTick + 100,
    too_many_proposals: !repair && pending.length >= param(model, "open_proposals_max"),
    cannot_pay: person.currency < fee,
  };
  if (!judged(reply, reasons)) return;

  person.currency -= fee;
  if (repair) person.repairTick = model.tick;
  const provisional = model.people.size < param(model, "quorum_floor");
  const id = model.proposals.length + 1;
  const status = "provisional";
  const proposal = { id, proposer: person, patch, tier: reply.tier, provisional, status, ballots: new Map() };
  model.proposals.push(proposal);
  assert.deepEqual([reply.proposalId, reply.provisional], [id, provisional]);
  if (patch.kind === "param.set" && model.registry.get(patch.path)?.tier === 1) assert.equal(reply.tier, 1);
  const event = (type) => events.find((other) => other.type === type);
  if (provisional) amend(model, event("proposal.enacted"));
  else open(model, proposal, model, model.tick, event("proposal.filed"));
}

export function vote(model, person, { args: { proposalId, position }, reply }) {
  const proposal = model.proposals[proposalId - 1];
  const isOpen = proposal?.status === "docketed" && model.tick < proposal.due;
  if (!judged(reply, { unknown_proposal: !proposal, not_open: !isOpen })) return;
  checkWeight(model, [person], reply.weight, "the ballot's weight");
  proposal.ballots.set(person, { position, weight: reply.weight });
  const { for: ayes, against, abstain, carries: shown } = reply.tally;
  assert.deepEqual({ for: ayes, against, abstain }, tallyOf(proposal), "the tally");
  assert.equal(shown, carries(proposal), "whether it would carry");
}

function countVotes(model, events) {
  const results = events.filter(({ type }) => RESULTS.includes(type));
  let room = param(model, "enactments_per_tick");
  for (const proposal of model.proposals) {
    if (proposal.status !== "docketed" || proposal.due > model.tick + 1) continue;
    const { id, provisional } = proposal;
    const passed = carries(proposal);
    if (passed && !provisional && room === 0) continue;
    const result = results.shift();
    assert.equal(result?.data.proposalId, id, `proposal ${id} is the next to be decided`);
    assert.deepEqual(result.data.tally, tallyOf(proposal), `the last tally of proposal ${id}`);
    const misfit = passed && result.data.reason?.startsWith("It passed");
    const [won, lost] = provisional ? ["ratified", "undone"] : ["enacted", "failed"];
    assert.equal(result.type, `proposal.${passed && !misfit ? won : lost}`, `the result of proposal ${id}`);
    Object.assign(proposal, { status: "over", provisional: provisional && !passed, votedDown: !passed });
    if (result.type === "proposal.enacted") room--;
    if (result.data.diff) amend(model, result);
  }
  assert.deepEqual(results, [], "results that were not due");
}

export function closeDocket(model, events) {
  countVotes(model, events);
  const next = model.tick + 1;
  const isTime = model.quorumTick !== null && next >= model.quorumTick + param(model, "residency_period");
  const waiting = model.proposals.filter(({ status }) => isTime && status === "provisional");
  const docketed = events.filter(({ type }) => type === "proposal.docketed");
  assert.deepEqual(
    docketed.map(({ data }) => data.proposalId),
    waiting.map(({ id }) => id),
    "the provisional laws put to the vote",
  );
  for (const [index, proposal] of waiting.entries())
    open(model, proposal, { registry: model.genesis }, next, docketed[index]);
}
