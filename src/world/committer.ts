/** Groups records into durable commits: while one is on its way to disk, the next gathers. */
import type { Entering } from "../store/indexer.ts";
import type { Batch } from "../store/store.ts";
import type { VaultChange } from "../store/vault.ts";

type Gathering = {
  readonly records: Entering[];
  readonly vault: VaultChange[];
  readonly done: Promise<void>;
  resolve(): void;
  reject(error: Error): void;
};

function gather(): Gathering {
  let settle = { resolve: () => {}, reject: (_error: Error) => {} };
  const done = new Promise<void>((resolve, reject) => {
    settle = { resolve, reject };
  });
  // A failure is reported once, through `onFailure`, whether or not anybody is waiting.
  done.catch(() => {});
  return { records: [], vault: [], done, ...settle };
}

export class Committer {
  /** Once set, memory is ahead of the disk for good, and nothing more may be answered. */
  failure: Error | null = null;
  private gathering: Gathering | null = null;
  private inFlight: Gathering | null = null;

  constructor(
    private readonly append: (batch: Batch) => Promise<void>,
    private readonly onFailure: (error: Error) => void,
  ) {}

  /** The next batch. Whatever is added in one turn of the event loop commits together. */
  get batch(): Pick<Gathering, "records" | "vault"> {
    if (this.failure) throw this.failure;
    if (this.gathering === null) {
      this.gathering = gather();
      if (this.inFlight === null) setImmediate(() => this.drain());
    }
    return this.gathering;
  }

  /** Records that are not on disk yet. */
  get backlog(): number {
    return (this.gathering?.records.length ?? 0) + (this.inFlight?.records.length ?? 0);
  }

  /** Resolves when all that has been added so far is on disk. Undefined if it is already. */
  durable(): Promise<void> | undefined {
    return this.failure ? Promise.reject(this.failure) : (this.gathering ?? this.inFlight)?.done;
  }

  private async drain(): Promise<void> {
    while (this.gathering !== null) {
      const batch = this.gathering;
      [this.inFlight, this.gathering] = [batch, null];
      try {
        await this.append(batch);
      } catch (error) {
        this.fail(error as Error);
        return;
      }
      batch.resolve();
    }
    this.inFlight = null;
  }

  /** Drops all that has not set out for the disk. */
  fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    this.inFlight?.reject(error);
    this.gathering?.reject(error);
    this.gathering = null;
    this.onFailure(error);
  }
}
