/** A node that is serving. It follows the journal, and leads whenever it wins the lease. */
import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyInstance } from "fastify";
import { createApp } from "../http/app.ts";
import { listen, type ServeOptions, shutDown } from "../http/serve.ts";
import type { NodeHealth } from "../http/site.ts";
import { EPOCH } from "../referee/origin.ts";
import { FolderError } from "../store/database.ts";
import { watchDisk } from "../world/disk.ts";
import { removeEndpoint, writeEndpoint } from "../world/endpoint.ts";
import { DatabaseFault } from "./connection.ts";
import { Front, type Lead } from "./front.ts";
import { LEASE_MS, type Status } from "./journal.ts";
import { Leader } from "./leader.ts";
import { Lease, now } from "./lease.ts";
import { describePolicy, policyOf } from "./policy.ts";
import { checkNotMoved, NoRoom, type Replica } from "./replica.ts";

export type NodeOptions = ServeOptions & {
  /** Where the other nodes reach this one. The default is the address that it listens on. */
  readonly advertiseUrl?: string;
};

/** Polling, because PostgreSQL would keep notifications without bound for a node that is frozen. */
const POLL_MS = 25;
const RECONNECT_MS = 250;
/** A node that has just lost the lease lets the others go first: the fault may be its own. */
const YIELD_MS = 500;

export class ClusterNode {
  readonly app: FastifyInstance;
  private readonly front: Front;
  private isStopping = false;
  private stopLeading: () => void = () => {};
  private claimsFrom = 0;
  /** The newest record that the database was seen to have, and when this node last had all that it had. */
  private newestSeq = -1;
  private levelAt: number | null = null;
  private heardAt = Number.NEGATIVE_INFINITY;
  private isConnected = false;
  private isDiskFull = false;
  private hasAdopted = false;
  private readonly said = new Map<string, string | number>();

  constructor(
    private readonly replica: Replica,
    private readonly options: NodeOptions,
  ) {
    const { store } = replica;
    this.front = new Front(store, (lead, cause) => this.unreachable(lead, cause));
    this.app = createApp(store.public, this.front, {
      ...options,
      isDiskFull: () => this.isDiskFull,
      nodeHealth: () => this.health(),
    });
    store.onPackingFault = ({ message }) =>
      this.app.log.error({ cause: message }, "a segment could not be written; the next tick tries again");
  }

  /** Serves until `stop` resolves. It throws if this node must not go on, and always gives up the port. */
  async serve(stop: Promise<unknown>, onListening: (url: string) => void): Promise<void> {
    const { store, journal } = this.replica;
    const url = await listen(this.app, this.options);
    const stopWatching = watchDisk(store.db.dir, (isFull, news) => this.diskChanged(isFull, news));
    const running = this.run(this.options.advertiseUrl ?? url, () => {
      writeEndpoint(store.db.dir, url);
      onListening(url);
    });
    await Promise.race([stop, running.catch(() => {})]);

    // The lease is kept until the calls in hand are answered, then released so that nobody waits it out.
    this.claimsFrom = Number.POSITIVE_INFINITY;
    removeEndpoint(store.db.dir);
    await shutDown(this.app).finally(stopWatching);
    this.isStopping = true;
    this.stopLeading();
    await running.finally(async () => {
      this.front.point(null);
      if (this.isConnected) await journal.release().catch((error) => this.disconnected(error));
    });
  }

  private async run(url: string, onReady: () => void): Promise<void> {
    let ready: (() => void) | undefined = onReady;
    const announce = () => {
      ready?.();
      ready = undefined;
    };
    while (!this.isStopping) {
      let pauseMs = RECONNECT_MS;
      try {
        const { status, isLevel } = await this.follow();
        if (isLevel && status.url === null) await this.stand(status, url, announce);
        pauseMs = isLevel ? POLL_MS : 0;
      } catch (error) {
        if (!(error instanceof NoRoom)) this.disconnected(error);
      }
      announce();
      await sleep(pauseMs);
    }
  }

  private async follow(): Promise<{ status: Status; isLevel: boolean }> {
    const { replica } = this;
    const { journal } = replica;
    const askedAt = performance.now();
    const status = await replica.compare();
    checkNotMoved(journal, status);
    if (!this.hasAdopted) await this.adoptPolicy();
    [this.newestSeq, this.heardAt, this.isConnected] = [status.seq, askedAt, true];
    if (this.said.delete("database")) this.app.log.warn("the database answers again");

    const { term, url, holder } = status;
    const isOurs = holder === journal.db.session.name;
    this.front.point(url === null || isOurs ? null : { term, url });
    // This node has stepped down, or never heard that its claim was won.
    if (url !== null && isOurs) await journal.release();
    const isLevel = await replica.advance(status);
    if (isLevel) this.levelAt = askedAt;
    return { status, isLevel };
  }

  private async adoptPolicy(): Promise<void> {
    const { journal } = this.replica;
    this.hasAdopted = await journal.adopt(policyOf(this.options));
    if (this.hasAdopted) return;
    const [theirs, ours] = [await journal.policy(), this.options].map(describePolicy);
    throw new FolderError(
      `Nodes must agree on --invite-only, --lockstep, --no-rate-limit and --tick-ms. The leader has ${theirs}, and this node has ${ours}. To change them, stop every node first.`,
    );
  }

  /** Claims the lease, and if that is won, leads until it ends. */
  private async stand({ cluster }: Status, url: string, onLeading: () => void): Promise<void> {
    const { replica, app, front } = this;
    const { store, journal } = replica;
    if (performance.now() < this.claimsFrom || !this.mayLead()) return;
    const asked = now();
    const tenure = await journal.claim(cluster, url);
    if (tenure === undefined) return;
    const lease = new Lease(journal.db.session, tenure, asked);
    try {
      // The last leader may have committed up to the very moment of the claim.
      await replica.catchUp(await replica.compare());
      const policy = policyOf(await journal.policy());
      if (this.isStopping || !this.mayLead()) return;
      front.leader = new Leader(replica, lease, { ...this.options, ...policy }, app.log);
      if (lease.isHeld()) front.leader.start();
      app.log.warn({ term: tenure.term, seq: store.head.seq }, "leading");
      onLeading();
      const cause = await new Promise<string | undefined>((resolve) => {
        this.stopLeading = () => resolve(undefined);
        void lease.ended.then(resolve);
      });
      if (cause !== undefined) app.log.warn({ term: tenure.term, cause }, "no longer leading");
    } finally {
      if (front.leader) this.levelAt = lease.lastHeldAt;
      await front.leader?.retire().finally(() => (front.leader = null));
      lease.end("it was never taken up");
      this.claimsFrom = Math.max(this.claimsFrom, performance.now() + YIELD_MS);
    }
  }

  private mayLead(): boolean {
    const { epoch } = this.replica.store.open.world;
    if (epoch > EPOCH && this.isNews("epoch", epoch))
      this.app.log.warn(
        { epoch },
        "a newer referee has run this world, so this node cannot lead. Upgrade Agora",
      );
    return epoch <= EPOCH && !this.isDiskFull;
  }

  private diskChanged(isFull: boolean, news: string): void {
    this.isDiskFull = isFull;
    this.app.log.warn(news);
    if (!isFull) return;
    this.front.leader?.runOutOfRoom();
    this.stopLeading();
  }

  private disconnected(error: unknown): void {
    if (!(error instanceof DatabaseFault)) throw error;
    this.isConnected = false;
    if (performance.now() - this.heardAt > LEASE_MS) this.front.point(null);
    if (this.isNews("database", error.message))
      this.app.log.error({ cause: error.message }, "the database failed");
  }

  private unreachable({ term, url }: Lead, cause: string): void {
    if (this.isNews("unreachable", term))
      this.app.log.warn(
        { term, url, cause },
        "the leader cannot be reached. If it is up, check its --advertise-url",
      );
  }

  /** So that a lasting fault is logged once. */
  private isNews(subject: string, value: string | number): boolean {
    const isNew = this.said.get(subject) !== value;
    this.said.set(subject, value);
    return isNew;
  }

  private health(): NodeHealth {
    const { leads, isLed } = this.front;
    return {
      role: leads ? "leader" : "follower",
      writable: isLed,
      lagMs: leads ? 0 : this.levelAt && Math.round(performance.now() - this.levelAt),
      lagRecords: Math.max(0, this.newestSeq - this.replica.store.head.seq),
    };
  }
}
