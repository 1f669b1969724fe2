/** One term of office: a world on the node's store, whose every batch goes through the journal first. */
import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyBaseLogger } from "fastify";
import { type Desk, serviceDesk } from "../http/desk.ts";
import type { ServeOptions } from "../http/serve.ts";
import { EPOCH } from "../referee/origin.ts";
import type { Batch } from "../store/store.ts";
import { type Custody, custodyOf } from "../world/custody.ts";
import { DISK_FULL } from "../world/disk.ts";
import { isInviteOnly, setInviteOnly } from "../world/invitations.ts";
import { checkKeys } from "../world/keys.ts";
import { Ticker } from "../world/ticker.ts";
import { World } from "../world/world.ts";
import { DatabaseFault } from "./connection.ts";
import { toEntry } from "./entry.ts";
import { LEASE_MS } from "./journal.ts";
import type { Lease } from "./lease.ts";
import { INTERRUPTED } from "./refusals.ts";
import { type Replica, withCustody } from "./replica.ts";

const RETRY_MS = 100;
const TRIES_LEAST = 3;

export class Leader {
  readonly desk: Desk;
  private readonly world: World;
  private readonly ticker: Ticker;

  /** The replica must have caught up since the lease was won. */
  constructor(
    private readonly replica: Replica,
    readonly lease: Lease,
    private readonly options: ServeOptions,
    private readonly log: FastifyBaseLogger,
  ) {
    checkKeys(replica.store);
    const world = new World(replica.store, {
      journal: (batch) => this.append(batch),
      lapse: () => (lease.isHeld() ? undefined : INTERRUPTED),
    });
    this.world = world;
    this.ticker = new Ticker(world, options);
    const inviteOnly = options.inviteOnly ?? isInviteOnly(replica.store.vault);
    this.desk = serviceDesk({ world, ticker: this.ticker, inviteOnly }, options, log);
    world.on("failed", () => {
      lease.end("a commit failed");
      this.ticker.stop();
    });
  }

  start(): void {
    const { world, ticker } = this;
    if (world.state.world.epoch < EPOCH) world.submit({ kind: "epoch", epoch: EPOCH });
    setInviteOnly(world, this.options.inviteOnly);
    if (world.state.clock.ended) ticker.stop();
    else ticker.start();
  }

  /** Stops the clock, wakes those who wait on it, and ends subscriptions. */
  windDown(): void {
    this.ticker.stop();
    this.desk.close();
  }

  /** Takes no more writes, so that those in hand can finish before a node with room takes over. */
  runOutOfRoom(): void {
    this.world.pause = DISK_FULL;
  }

  /** Leaves the store fit to follow. It throws if the store itself has failed. */
  async retire(): Promise<void> {
    this.windDown();
    await this.world.durable()?.catch((error) => {
      if (error !== INTERRUPTED) throw error;
    });
    this.lease.end("the node is stopping");
    this.replica.store.forgetUnsaved();
  }

  /** A try whose outcome is unknown is made again: the journal says whether it has the batch already. */
  private async append(batch: Batch): Promise<Batch> {
    const { lease } = this;
    const { store, journal } = this.replica;
    const custody = custodyOf(store) as Custody;
    const entry = toEntry(custody, store.head.seq, batch);
    const began = performance.now();
    for (let tries = 1; lease.isHeld(); tries++) {
      try {
        if (await journal.append(lease.tenure, custody, entry))
          return withCustody(batch, custody.cluster, entry);
        lease.end("an append was fenced out");
      } catch (error) {
        if (!(error instanceof DatabaseFault)) throw error;
        if (tries === 1)
          this.log.warn({ cause: error.message }, "an append's outcome is unknown; trying again");
        if (tries >= TRIES_LEAST && performance.now() - began > LEASE_MS) lease.end(error.message);
        await sleep(RETRY_MS);
      }
    }
    throw INTERRUPTED;
  }
}
