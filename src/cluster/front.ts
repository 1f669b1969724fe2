/** A node's MCP endpoint, whatever its role: it answers as the leader, passes a call on, or refuses it. */
import type { IncomingHttpHeaders } from "node:http";
import type { Caller, Desk, Posted } from "../http/desk.ts";
import type { Store } from "../store/store.ts";
import { derivedKey } from "../world/world.ts";
import type { Leader } from "./leader.ts";
import { sendUnavailable } from "./refusals.ts";
import { Relay } from "./relay.ts";
import { readVoucher, VOUCHER_HEADER } from "./voucher.ts";

export type Lead = { readonly term: number; readonly url: string };

export class Front implements Desk {
  leader: Leader | null = null;
  private relay: Relay | null = null;
  private readonly key: string;

  constructor(
    store: Store,
    private readonly onUnreachable: (lead: Lead, cause: string) => void,
  ) {
    this.key = derivedKey(store.vault, "vouchers");
  }

  get leads(): boolean {
    return this.leader?.lease.isHeld() ?? false;
  }

  /** Whether this node knows of a leader, which may be itself. */
  get isLed(): boolean {
    return this.leads || this.relay !== null;
  }

  /** Says which other node leads, if any does. */
  point(lead: Lead | null): void {
    if (this.relay?.term === lead?.term) return;
    this.relay?.abandon();
    this.relay = lead && new Relay(lead.term, lead.url, this.key, (cause) => this.onUnreachable(lead, cause));
  }

  vouchedFor(headers: IncomingHttpHeaders): Caller | string | undefined {
    const voucher = headers[VOUCHER_HEADER];
    if (voucher === undefined) return undefined;
    return readVoucher(this.key, String(voucher)) ?? `Only this world's nodes may send ${VOUCHER_HEADER}.`;
  }

  answer(posted: Posted): void {
    if (this.leads) this.leader?.desk.answer(posted);
    // A call is passed on once at most, so nodes that disagree about who leads cannot make a loop.
    else if (posted.request.headers[VOUCHER_HEADER] !== undefined) posted.response.writeHead(503).end();
    else if (this.relay) this.relay.pass(posted);
    else sendUnavailable(posted);
  }

  close(): void {
    this.leader?.windDown();
    this.relay?.endStreams();
  }
}
