/** One playing of a scenario: its world, its names, and the account of what happened. */
import type { Problem } from "../../law/law.ts";
import { quote } from "../../law/quote.ts";
import { Site } from "../../law/site.ts";
import type { LogEvent } from "../../log/record.ts";
import type { EntityChange } from "../changes.ts";
import { type Earshot, hearerAt, reaches } from "../earshot.ts";
import { SPEECH } from "../speech.ts";
import { Names } from "./names.ts";
import type { Scratch } from "./scratch.ts";

export type Line = { readonly step: number; readonly ok: boolean; readonly text: string };

/** An intent that awaits its tick. `fails` is part of the reason that it is expected to fail for. */
type Awaited = { readonly step: number; readonly what: string; readonly fails: string | undefined };

const NOTICES_TOLD = 3;

function describeChange({ id, change, fields, ...rest }: EntityChange): string {
  const values = Object.entries({ ...rest, ...fields }).map(([name, value]) => ` ${name}=${quote(value)}`);
  return `${id} ${change}${values.join("")}`;
}

export class Play {
  readonly names: Names;
  readonly lines: Line[] = [];
  /** Faults in the scenario itself. */
  readonly problems: Problem[] = [];
  readonly awaited = new Map<string, Awaited>();
  /** What reached each stand-in, by id, since the last step that could send anything began. */
  readonly heard = new Map<string, string[]>();
  /** The index of the step being played. */
  step = 0;

  constructor(
    readonly scratch: Scratch,
    private readonly path: string,
  ) {
    this.names = new Names(this.scratch);
  }

  get site(): Site {
    return new Site(this.path, this.problems).at("steps").at(this.step);
  }

  say(ok: boolean, text: string, step = this.step): void {
    this.lines.push({ step, ok, text: this.names.spell(text) });
  }

  /** Tells of something that went wrong for a reason, and judges that by what was expected. */
  sayWhy(what: string, reason: string, expected: string | undefined, step = this.step): void {
    const ok = expected !== undefined && reason.includes(expected);
    const instead = expected === undefined ? " That was not expected." : ` Expected ${quote(expected)}.`;
    this.say(ok, `${what}: ${quote(reason)}${ok ? "" : instead}`, step);
  }

  /** Hands out speech and notices, and returns the notices' texts. */
  deliver(events: readonly LogEvent[]): string[] {
    const { scratch, heard } = this;
    const messages = events.filter(({ type }) => type === SPEECH || type === "law.emitted");
    scratch.spend(messages.length * scratch.standIns.size);
    for (const { to, earshot, data } of messages) {
      for (const id of scratch.standIns.values()) {
        const hears =
          to?.includes(id) ||
          (earshot && reaches(earshot as Earshot, hearerAt(scratch.law.space, scratch.body(id).position)));
        if (hears && !heard.get(id)?.push(data.text as string)) heard.set(id, [data.text as string]);
      }
    }
    return messages.map(({ data }) => data.text as string);
  }

  /** `fails` is part of the reason that some trigger is expected to fail for. */
  closeTicks(count: number, fails?: string): void {
    const notices: string[][] = [];
    const failed = new Map<string, string>();
    for (let closed = 0; closed < count; closed++) {
      const { sealed } = this.scratch.closeTick();
      notices.push(this.deliver(sealed));
      for (const event of sealed) {
        if (event.type === "trigger.failed") failed.set(event.rule, event.data.reason as string);
        else this.settle(event);
      }
    }
    const told = notices.flat();
    // A line that counts the rest is no shorter than one more of them.
    const shown = told.length === NOTICES_TOLD + 1 ? told : told.slice(0, NOTICES_TOLD);
    for (const text of shown) this.say(true, `Law said ${quote(text)}`);
    if (told.length > shown.length) this.say(true, `Law said ${told.length - shown.length} things more.`);
    for (const [rule, reason] of failed) this.sayWhy(`${rule} failed`, reason, fails);
    if (fails !== undefined && failed.size === 0)
      this.say(false, "No trigger failed, but one was expected to.");
  }

  private settle({ type, data }: LogEvent): void {
    const intent = this.awaited.get(data.intentId as string);
    if (!intent) return;
    this.awaited.delete(data.intentId as string);
    const { step, what, fails } = intent;
    if (type === "intent.done") {
      const changes = (data.changes as EntityChange[]).map(describeChange).join("; ");
      const surprise = fails === undefined ? "" : ", but was expected to fail";
      this.say(fails === undefined, `${what} was done${surprise}${changes ? `: ${changes}` : "."}`, step);
    } else {
      this.sayWhy(`${what} failed at the tick`, data.reason as string, fails, step);
    }
  }
}
