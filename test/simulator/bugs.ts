/** Bugs to plant: what each does, its file under src/, the right text, and the wrong. */
export const BUGS = [
  ["Budget carries over without a cap", "referee/turn.ts", "Math.min(cap, ", "Math.min(99, "],
  ["Cancelling returns no budget", "referee/admission.ts", "turn.budget + costOf(intent)", "turn.budget"],
  ["The absent are paid", "referee/purse.ts", "[...state.present]", "[...state.tables.identities.keys()]"],
  ["Weight decays a tick early", "referee/weight.ts", "lastPresent - 1", "lastPresent"],
  ["A replaced ballot still counts", "referee/open-state.ts", "if (before) this.count(before, -1);", ""],
  ["A tie passes", "referee/tally.ts", "tally.for > tally.against", "tally.for >= tally.against"],
  [
    "Ratification follows the founder's rules",
    "referee/docket.ts",
    "state.world.genesisVoting",
    "state.law.params",
  ],
  ["A failed act keeps its writes", "referee/perform.ts", "draft.rollBack(savepoint);", ""],
  ["Speech carries a cell too far", "referee/earshot.ts", "vantage : within);", "vantage : within + 1);"],
  [
    "Mail is heard from where one stood a tick before",
    "store/mailbox.ts",
    "reader, number - 1)",
    "reader, number - 2)",
  ],
  [
    "A restart forgets the open tick's mail",
    "store/indexer.ts",
    "      parts.mailbox.post(record, events);",
    "",
  ],
  [
    "A reply leaves before its commit",
    "mcp/call.ts",
    "if (committing) await committing;",
    "committing?.catch(() => {});",
  ],
  [
    "Retry keys are not saved",
    "store/vault.ts",
    "if (value === null)",
    'if (value === null || key.startsWith("retry/"))',
  ],
  ["A recovery code works twice", "world/accounts.ts", "[credential.key, rootKey,", "[rootKey,"],
  [
    "Income is paid in an order that a restart changes",
    "referee/purse.ts",
    "state.entities.get(id)).sort()",
    "state.entities.get(id))",
  ],
];
