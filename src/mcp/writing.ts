/** What the four writing tools share: safe retries, a check of the registry's version, and no credential in the log. */

import { excerpt } from "../law/quote.ts";
import { blake3 } from "../log/hash.ts";
import { compareText, isObject, type JsonObject } from "../log/json.ts";
import { type Refusal, refuse } from "../referee/refusal.ts";
import { containsCredential } from "../world/credentials.ts";
import { keepForAWhile } from "../world/expiry.ts";
import type { World } from "../world/world.ts";
import { findInTexts } from "./arguments.ts";
import type { Answer, Call, Outcome, Tool } from "./tool.ts";

type Remembered = { readonly digest: string; readonly answer: Answer };

export function checkForCredentials(world: World, value: unknown): Refusal | undefined {
  const reason = "That holds one of this world's credentials, and the log is public for ever. Take it out.";
  const fault = findInTexts(value, (text) => (containsCredential(world, text) ? reason : undefined));
  return fault === undefined ? undefined : refuse("holds_credential", fault);
}

/** The same for the same arguments, in whatever order their keys come. */
function digestOf(tool: Tool, args: JsonObject): string {
  const sorted = (_key: string, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;
  return blake3(JSON.stringify([tool.name, args], sorted));
}

export function runWriting(tool: Tool, call: Call, args: JsonObject): Outcome {
  const { world, caller } = call;
  const { sessionToken: _token, await: _await, idempotencyKey, expectedVersion, ...content } = args;
  const key =
    idempotencyKey === undefined || args.dryRun || args.trial !== undefined
      ? null
      : `retry/${caller}/${blake3(String(idempotencyKey))}`;
  const digest = key === null ? "" : digestOf(tool, content);
  const first = key === null ? undefined : world.store.vault.get<Remembered>(key);
  if (first?.digest === digest) return first.answer;
  if (first) {
    return refuse(
      "key_reused",
      `The idempotencyKey ${excerpt(String(idempotencyKey))} was used for a different call. Choose a new key.`,
    );
  }

  const { version } = world.state.law;
  if (expectedVersion !== undefined && expectedVersion !== version) {
    return refuse(
      "version_moved",
      `You expected registry version ${expectedVersion}, and it is ${version}. Read \`rules\` again.`,
    );
  }
  const outcome = checkForCredentials(world, content) ?? (tool.run(call, args) as Outcome);
  if (key !== null && outcome.ok) keepForAWhile(world, key, { digest, answer: outcome });
  return outcome;
}
