/** The one way into the ten tools, whatever the transport. */
import type { JsonObject } from "../log/json.ts";
import { UNNAMED } from "../referee/identity.ts";
import { isRefusal, type Refusal, refuse } from "../referee/refusal.ts";
import { STEWARD } from "../referee/rows.ts";
import { attend, authenticate } from "../world/accounts.ts";
import { parseArguments } from "./arguments.ts";
import {
  type Call,
  type Envelope,
  metered,
  type Outcome,
  type Question,
  type Result,
  type Service,
  type Tool,
} from "./tool.ts";
import { act } from "./tools/act.ts";
import { docket } from "./tools/docket.ts";
import { history } from "./tools/history.ts";
import { inspect } from "./tools/inspect.ts";
import { observe } from "./tools/observe.ts";
import { propose } from "./tools/propose.ts";
import { rules } from "./tools/rules.ts";
import { speak } from "./tools/speak.ts";
import { vote } from "./tools/vote.ts";
import { HOW_TO_REGISTER, whoami } from "./tools/whoami.ts";
import { checkRoomToWait } from "./waiting.ts";
import { runWriting } from "./writing.ts";

/** There is never an eleventh. */
const TOOLS: readonly Tool[] = [whoami, rules, docket, history, observe, act, inspect, propose, vote, speak];
const READING_TOOLS = TOOLS.filter((tool) => !tool.writes);

export function offeredTools({ readOnly }: Service): readonly Tool[] {
  return readOnly ? READING_TOOLS : TOOLS;
}

export function findTool(service: Service, name: unknown): Tool | undefined {
  return offeredTools(service).find((tool) => tool.name === name);
}

function checkAudience({ world }: Service, tool: Tool, caller: string | null): Refusal | undefined {
  if (tool.audience === "anyone") return undefined;
  if (caller === null)
    return refuse(
      "no_token",
      `\`${tool.name}\` needs your session token, as \`sessionToken\`. ${HOW_TO_REGISTER}`,
    );
  if (caller === STEWARD) {
    return tool.audience === "officers"
      ? undefined
      : refuse("no_body", `The Steward has no body, weight or currency, and cannot ${tool.name}.`);
  }
  return world.state.identity(caller)?.name ? undefined : UNNAMED;
}

/** What a call takes from a rate limit. Checking law is free to the caller, and costly to the world. */
function weightOf(tool: Tool, args: JsonObject): number {
  if (tool !== propose) return 1;
  return args.trial === undefined ? 5 : 20;
}

function start(service: Service, tool: Tool, raw: unknown, envelope: Envelope): ReturnType<Tool["run"]> {
  const { world, meter } = service;
  const parsed = parseArguments(tool.input, raw);
  const args = isRefusal(parsed) ? {} : parsed.args;
  const token = (args.sessionToken as string | undefined) ?? envelope.bearer;
  const found = token === undefined ? null : authenticate(world, token);
  const caller = isRefusal(found) ? null : found;
  const weight = weightOf(tool, args);
  const limited = meter?.take(envelope.address, caller, weight);
  if (limited) return limited;
  if (isRefusal(parsed)) return parsed;
  // A dead token in a host's config must not stand between its owner and a new one.
  const isRepairing = tool === whoami && (args.root !== undefined || args.recoveryCode !== undefined);
  if (isRefusal(found) && !isRepairing) return found;
  const refusal =
    checkAudience(service, tool, caller) ??
    (args.await ? checkRoomToWait(service, caller as string) : undefined);
  if (refusal) return refusal;
  if (caller !== null && caller !== STEWARD && !service.readOnly) attend(world, caller);

  const call = Object.assign({ caller }, service, envelope) as Call;
  if (!tool.writes) return tool.run(call, args);
  return weight === 1 ? write(tool, call, args) : metered(call, () => write(tool, call, args));
}

function write(tool: Tool, call: Call, args: JsonObject): Outcome | Promise<Outcome> {
  const outcome = runWriting(tool, call, args);
  return outcome.ok && tool.follow ? tool.follow(call, args, outcome) : outcome;
}

/** Answers only when all that the answer could reflect is on disk. */
export async function callTool(
  service: Service,
  tool: Tool,
  args: unknown,
  envelope: Envelope,
): Promise<Result | Question> {
  // This reflects nothing of the world, and so need not wait for a disk that is behind.
  const shed = service.shed?.();
  if (shed) return shed;
  const started = start(service, tool, args, envelope);
  const outcome = started instanceof Promise ? await started : started;
  const committing = service.world.durable();
  if (committing) await committing;
  return outcome;
}
