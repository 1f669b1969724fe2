import Type from "typebox";
import { clip, excerpt } from "../../law/quote.ts";
import { AGENT, type Entity } from "../../law/values.ts";
import type { JsonObject } from "../../log/json.ts";
import { findAnchor } from "../../referee/args.ts";
import { conform } from "../../referee/conform.ts";
import { perceives, sightOf } from "../../referee/perception.ts";
import { isRefusal, refuse } from "../../referee/refusal.ts";
import { findWarden } from "../../referee/wardens.ts";
import { visibleFields } from "../../view/entities.ts";
import { showIdentity } from "../../view/identities.ts";
import { receipt } from "../../view/inbox.ts";
import { describeEntity, showAnchor, wardenReply } from "../../view/narration.ts";
import { detailProposal } from "../../view/proposals.ts";
import { didYouMeanName } from "../names.ts";
import { fitted, follow, skip } from "../paths.ts";
import { reading, text, whole } from "../schema.ts";
import { type Call, defineTool } from "../tool.ts";
import { mailDelivered } from "../waiting.ts";

const DESCRIPTION_LENGTH = 240;

type AnyCall = Call<string | null>;

/** `asOf` is the tick that the sealed part of the answer is from: the open one if it is live. */
type Finding = {
  readonly target: string;
  readonly fields: JsonObject;
  readonly asOf: number | null;
  readonly description?: string;
};

/** Live if the caller perceives it, and otherwise as of the horizon. Hidden and missing are one answer. */
function entity({ world, caller }: AnyCall, id: string): Finding | undefined {
  const { state } = world;
  const show = (row: Entity, viewer: string | null, asOf: number) => {
    const { type, position, owner } = row;
    const fields = visibleFields(state.law, viewer, row);
    const description = clip(describeEntity(state, { ...row, fields }), DESCRIPTION_LENGTH);
    return { target: id, fields: { id, type, position, owner, ...fields }, asOf, description };
  };
  const live = caller !== null && state.identity(caller)?.name ? state.entities.get(id) : undefined;
  if (live && perceives(sightOf(state, caller as string), live)) return show(live, caller, state.clock.tick);
  const { horizon } = world.public.state.clock;
  const json = horizon === null ? undefined : world.public.row("entities", id, horizon);
  const row = json && conform(JSON.parse(json), world.public.lawAt(horizon as number));
  return row ? show(row, null, horizon as number) : undefined;
}

function identity(call: AnyCall, target: string): Finding | undefined {
  const { state } = call.world;
  const found = state.identity(target);
  if (found === undefined) return undefined;
  const body = entity(call, found.id);
  const fields = { type: AGENT, position: null, ...body?.fields, ...showIdentity(state, found) };
  const asOf = body?.asOf ?? call.world.public.state.clock.horizon;
  return { target: found.id, fields, asOf, description: body?.description };
}

function open(call: AnyCall, target: string, fields: JsonObject | undefined): Finding | undefined {
  return fields && { target, fields, asOf: call.world.state.clock.tick };
}

function find(call: AnyCall, target: string): Finding | undefined {
  const { world, caller } = call;
  const { state } = world;
  const proposal = state.proposal(Number(/^proposal:(\d{1,15})$/i.exec(target)?.[1]));
  if (proposal) return open(call, `proposal:${proposal.id}`, detailProposal(state, proposal, caller));
  const warden = findWarden(state.law, target);
  if (warden) return open(call, warden.id, { ...warden, ...wardenReply(state.law, warden) });
  const intent = caller === null ? undefined : receipt(state, world.store.mailbox, caller, target);
  if (intent) return open(call, target, intent);
  // A designation is the Arbiter's, so it outranks an inhabitant's name, which outranks a voted one.
  const anchor = findAnchor(state, target);
  const person = anchor?.designation === target.toLowerCase() ? undefined : identity(call, target);
  if (person || !anchor) return person ?? entity(call, target);
  const shown = showAnchor(state.law, anchor);
  return open(call, shown.id, shown);
}

export const inspect = defineTool({
  name: "inspect",
  audience: "anyone",
  writes: false,
  input: reading({
    target: Type.String({
      maxLength: 256,
      description:
        "An inhabitant's id or name, an anchor, a Warden's id, an entity's id, proposal:<n>, or one of your intentIds.",
    }),
    path: text("A dotted path into the fields, to read part of a long answer."),
    offset: whole("Skip this many parts of what is at the path."),
  }),
  description: () =>
    "Look closely at one thing: an inhabitant, an anchor, a Warden, an entity, a proposal with its ballots (proposal:<n>), or the receipt of one of your intents. " +
    "What you perceive is shown live. Anything else is shown as it was at the horizon, the newest released tick; asOf says which.",
  async run(call, { target, path = "", offset = 0 }) {
    await mailDelivered(call);
    const finding = find(call, target.trim());
    if (finding === undefined) {
      return refuse(
        "not_found",
        `Nothing that you perceive, and nothing public, is called ${excerpt(target)}.${didYouMeanName(call.world.state, target)} observe lists what is near you, and docket lists proposals.`,
      );
    }
    const part = follow(finding.fields, path);
    if (isRefusal(part)) return part;
    const { value, omitted } = fitted(skip(part.value, offset));
    return { ok: true, ...finding, fields: path === "" ? value : { [path]: value }, omitted };
  },
});
