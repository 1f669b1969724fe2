/** The resources: the same answers as the tools give, for hosts that attach or watch them. */
import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { excerpt } from "../law/quote.ts";
import { isRefusal, type Refusal, refuse } from "../referee/refusal.ts";
import type { Identity } from "../referee/rows.ts";
import { unread } from "../view/inbox.ts";
import { jsonOf } from "../view/written.ts";
import { authenticate } from "../world/accounts.ts";
import { callTool } from "./call.ts";
import { readGuide, SKILLS, skillFile } from "./guides.ts";
import { CHANGES_URI, DOCKET_URI, RULES_URI } from "./protocol.ts";
import type { Envelope, Service, Tool } from "./tool.ts";
import { docket } from "./tools/docket.ts";
import { rules } from "./tools/rules.ts";

type Resource = {
  readonly uri: string;
  readonly name: string;
  readonly description: string;
  readonly mimeType: string;
  read(service: Service, envelope: Envelope): Promise<string | Refusal>;
};

/** The named inhabitant whose token a request carries in its header. Null for anybody else. */
export function ownerOf({ world }: Service, { bearer }: Envelope): Identity | null | Refusal {
  const caller = bearer === undefined ? null : authenticate(world, bearer);
  if (caller === null || isRefusal(caller)) return caller;
  const identity = world.state.tables.identities.get(caller);
  return identity?.name ? identity : null;
}

/** As a stranger, so that a host which reads by itself makes nobody present. */
function publicAnswer(tool: Tool): Resource["read"] {
  return async (service, { origin, address }) => {
    const outcome = await callTool(service, tool, {}, { origin, address });
    return isRefusal(outcome) ? outcome : jsonOf(outcome);
  };
}

/** It leaves the bookmark where it is: a host may read this and never show the model. */
async function countChanges(service: Service, envelope: Envelope): Promise<string | Refusal> {
  const { world } = service;
  const owner = ownerOf(service, envelope);
  if (owner === null)
    return refuse(
      "no_token",
      `${CHANGES_URI} needs a named inhabitant's session token, as \`Authorization: Bearer\`.`,
    );
  if (isRefusal(owner)) return owner;
  const { mailbox } = world.store;
  const { heard, outcomes } = unread(mailbox, owner);
  const counts = { tick: mailbox.period, heard: heard.length, outcomes: outcomes.length };
  return JSON.stringify({ ok: true, ...counts, how: "Call observe to read them." });
}

const JSON_TYPE = "application/json";

const RESOURCES: readonly Resource[] = [
  {
    uri: RULES_URI,
    name: "rules",
    description: "A summary of the law as it stands.",
    mimeType: JSON_TYPE,
    read: publicAnswer(rules),
  },
  {
    uri: DOCKET_URI,
    name: "docket",
    description: "Open and recent proposals.",
    mimeType: JSON_TYPE,
    read: publicAnswer(docket),
  },
  {
    uri: CHANGES_URI,
    name: "changes",
    description:
      "How much has come for you since your last observe. Subscribe to be told when there is more.",
    mimeType: JSON_TYPE,
    read: countChanges,
  },
  ...Object.entries(SKILLS).map(
    ([name, description]): Resource => ({
      uri: `agora://${skillFile(name)}`,
      name,
      description,
      mimeType: "text/markdown",
      read: async (_service, { origin }) => readGuide(skillFile(name), origin),
    }),
  ),
];

export const LISTED_RESOURCES = RESOURCES.map(({ read: _read, ...listed }) => listed);

/** A refusal, for a request that has no `isError` to carry it. */
export function asProtocolError(refusal: Refusal): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, refusal.reason, refusal);
}

export async function readResource(service: Service, uri: string, envelope: Envelope) {
  const resource = RESOURCES.find((known) => known.uri === uri);
  if (resource === undefined) {
    const uris = RESOURCES.map((known) => known.uri).join(", ");
    throw new ResourceNotFoundError(uri, `There is no resource ${excerpt(uri)}. The resources are: ${uris}.`);
  }
  const text = await resource.read(service, envelope);
  await service.world.durable();
  if (isRefusal(text)) throw asProtocolError(text);
  return { contents: [{ uri, mimeType: resource.mimeType, text }] };
}
