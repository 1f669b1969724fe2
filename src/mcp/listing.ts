/** What `tools/list` says. It follows the law, so it is built once for each version of the registry. */
import type { Tool as ListedTool, ToolAnnotations } from "@modelcontextprotocol/server";
import type { Law } from "../law/law.ts";
import { offeredTools } from "./call.ts";
import type { Service, Tool } from "./tool.ts";

/** The keys of an answer by type. A key that can be null, or be abridged, is listed under `any`. */
type Keys = Partial<Record<"string" | "integer" | "boolean" | "array" | "any", string>>;

const READS = { readOnlyHint: true };
const ADDS = { readOnlyHint: false, destructiveHint: false };

const TRAITS: Readonly<Record<string, ToolAnnotations & { readonly keys: Keys }>> = {
  whoami: {
    title: "Arrive, or see yourself",
    ...ADDS,
    keys: {
      string: "identityId sessionToken root operatorReceipt briefing",
      integer: "tick tenure weight currency budgetRemaining fame notoriety",
      boolean: "founder provisional",
      array: "recoveryCodes epithets sessions intents holdings",
      any: "name position fields connection",
    },
  },
  rules: {
    title: "Read the law",
    ...READS,
    keys: { integer: "version", string: "path", any: "registry value" },
  },
  docket: {
    title: "List proposals",
    ...READS,
    keys: { array: "pending resolved", integer: "tick next", boolean: "more" },
  },
  history: {
    title: "Read what happened",
    ...READS,
    keys: { array: "events", integer: "next", boolean: "more" },
  },
  observe: {
    title: "Look around",
    ...READS,
    keys: {
      string: "narration map",
      integer: "tick missed pollAfterMs",
      array: "wardens drift here echoes nearby heard record outcomes",
      any: "position anchor mark",
    },
  },
  act: {
    title: "Queue an act",
    ...ADDS,
    keys: {
      string: "intentId status",
      integer: "cost budgetRemaining resolvesAt pollAfterMs",
      any: "changes steps",
    },
  },
  inspect: { title: "Look at one thing", ...READS, keys: { string: "target", any: "fields asOf" } },
  propose: {
    title: "Propose a law",
    ...ADDS,
    keys: {
      string: "status",
      integer: "proposalId tier",
      boolean: "provisional",
      any: "resolutionTick rendering",
    },
  },
  vote: {
    title: "Cast a ballot",
    ...ADDS,
    idempotentHint: true,
    keys: { integer: "proposalId weight resolutionTick", any: "tally" },
  },
  speak: {
    title: "Say something",
    ...ADDS,
    keys: { array: "heardBy", integer: "heardByCount", any: "reply" },
  },
};

/** Some clients hold refusals to the output schema too, so it describes both and requires only `ok`. */
const REFUSAL: Keys = { boolean: "ok", string: "code reason", array: "problems", integer: "retryAfterMs" };

function outputSchema(keys: Keys) {
  const properties = [REFUSAL, keys].flatMap(Object.entries).flatMap(([type, names]: [string, string]) => {
    const schema = type === "any" ? {} : type === "array" ? { type, items: {} } : { type };
    return names.split(" ").map((name) => [name, schema]);
  });
  return { type: "object", properties: Object.fromEntries(properties), required: ["ok"] };
}

function describe(tool: Tool, law: Law) {
  const { keys, title, ...hints } = TRAITS[tool.name] as (typeof TRAITS)[string];
  return {
    name: tool.name,
    title,
    description: tool.description(law),
    inputSchema: tool.schema?.(law) ?? tool.input,
    outputSchema: outputSchema(keys),
    annotations: { ...hints, openWorldHint: false },
  };
}

/** The function gives the very same array for as long as nothing in it has changed. */
export function toolLister(service: Service): () => ListedTool[] {
  let latest = { law: undefined as Law | undefined, json: "", tools: [] as ListedTool[] };
  return () => {
    const { law } = service.world.public.state;
    if (latest.law !== law) {
      const json = JSON.stringify(offeredTools(service).map((tool) => describe(tool, law)));
      latest = { law, json, tools: json === latest.json ? latest.tools : JSON.parse(json) };
    }
    return latest.tools;
  };
}
