/** Who is listening, and what each may be told. A notification says only "look again". */
import type { ServerEvent } from "@modelcontextprotocol/server";
import { isRefusal, type Refusal } from "../referee/refusal.ts";
import type { Identity } from "../referee/rows.ts";
import { unread } from "../view/inbox.ts";
import type { MailPlace } from "../view/mail.ts";
import type { EventLine } from "../view/public.ts";
import { HELD } from "../world/limits.ts";
import { Seats, slowDown } from "./limits.ts";
import { CHANGES_URI, DOCKET_URI, RULES_URI } from "./protocol.ts";
import { ownerOf } from "./resources.ts";
import type { Envelope, Service } from "./tool.ts";

/** Commits within this time make one notification, which bounds the work in a busy world. */
const GATHER_MS = 50;
const RETRY_MS = 30_000;

type Listener = {
  tell(event: ServerEvent): void;
  end(): void;
};

type Subscription = Listener & {
  readonly envelope: Envelope;
  /** Set if it follows its owner's changes. */
  readonly owner: Identity | null;
  told: MailPlace;
};

const updated = (uri: string): ServerEvent => ({ kind: "resource_updated", uri });

export class Subscriptions {
  private readonly open = new Set<Subscription>();
  private readonly inhabitants = new Seats(HELD.subscriptions);
  /** Apart, so that strangers cannot take the inhabitants' seats. They are counted by address. */
  private readonly strangers = new Seats(HELD.strangersSubscriptions);
  private readonly stopWatching: () => void;
  private timer: NodeJS.Timeout | undefined;
  private announced: { readonly version: number; readonly tools: unknown };
  private docketMoved = false;

  constructor(
    private readonly service: Service,
    private readonly listTools: () => unknown,
  ) {
    this.announced = this.inForce();
    // The public view calls back only once a commit is on disk.
    this.stopWatching = service.world.public.subscribe((events) => this.committed(events));
  }

  /** Returns those of `uris` that this caller will be told of, and how to leave. */
  join(
    envelope: Envelope,
    uris: readonly unknown[],
    listener: Listener,
  ): { uris: string[]; leave(): void } | Refusal {
    const identity = ownerOf(this.service, envelope);
    if (isRefusal(identity)) return identity;
    const [seats, holder] = identity ? [this.inhabitants, identity.id] : [this.strangers, envelope.address];
    const full = seats.full(holder, "subscriptions");
    if (full !== undefined) return slowDown(full, RETRY_MS);

    const offered = identity ? [RULES_URI, DOCKET_URI, CHANGES_URI] : [RULES_URI, DOCKET_URI];
    const owner = uris.includes(CHANGES_URI) ? identity : null;
    const subscription = { ...listener, envelope, owner, told: this.mailEnd() };
    const giveUp = seats.take(holder);
    this.open.add(subscription);
    return {
      uris: offered.filter((uri) => uris.includes(uri)),
      leave: () => {
        if (this.open.delete(subscription)) giveUp();
      },
    };
  }

  close(): void {
    this.stopWatching();
    clearTimeout(this.timer);
    for (const subscription of this.open) subscription.end();
  }

  private inForce() {
    return { version: this.service.world.public.state.law.version, tools: this.listTools() };
  }

  private mailEnd(): MailPlace {
    const { mailbox } = this.service.world.store;
    return mailbox.end(mailbox.period);
  }

  private committed(events: readonly EventLine[]): void {
    this.docketMoved ||= events.some(
      (event) => event.class === "governance" && /^(proposal|ballot)\./.test(event.type),
    );
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      try {
        this.announce();
      } catch (error) {
        this.service.onFault?.(error);
      }
    }, GATHER_MS);
  }

  private announce(): void {
    // Another node may have revoked a listener's token by now.
    if (this.service.world.lapse()) return;
    const [before, now] = [this.announced, this.inForce()];
    const news: ServerEvent[] = [];
    if (now.tools !== before.tools) news.push({ kind: "tools_list_changed" });
    if (now.version !== before.version) news.push(updated(RULES_URI));
    if (this.docketMoved) news.push(updated(DOCKET_URI));
    [this.announced, this.docketMoved] = [now, false];

    const end = this.mailEnd();
    for (const subscription of this.open) {
      for (const event of news) subscription.tell(event);
      if (subscription.owner) this.tellOwner(subscription, subscription.owner);
      subscription.told = end;
    }
  }

  private tellOwner(subscription: Subscription, owner: Identity): void {
    const { heard, outcomes } = unread(this.service.world.store.mailbox, owner, subscription.told, 1);
    if (heard.length + outcomes.length === 0) return;
    // A session that has been revoked since is owed nothing more.
    if (isRefusal(ownerOf(this.service, subscription.envelope))) subscription.end();
    else subscription.tell(updated(CHANGES_URI));
  }
}
