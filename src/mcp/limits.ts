/** Counts each caller's rate, and what each holds open. */
import { LRUCache } from "lru-cache";
import { type Refusal, refuse } from "../referee/refusal.ts";
import { type Capacity, RATES, type Rate } from "../world/limits.ts";

/** Past this, the longest idle is forgotten, which gives it a full allowance again. */
const KEYS_MOST = 50_000;

type Bucket = { left: number; at: number };

class Allowances {
  private readonly buckets = new LRUCache<string, Bucket>({ max: KEYS_MOST });

  constructor(private readonly rate: Rate) {}

  of(key: string, now: number): Bucket {
    const { burst, perSecond } = this.rate;
    let bucket = this.buckets.get(key);
    if (bucket === undefined) {
      bucket = { left: burst, at: now };
      this.buckets.set(key, bucket);
    }
    bucket.left = Math.min(burst, bucket.left + ((now - bucket.at) * perSecond) / 1000);
    bucket.at = now;
    return bucket;
  }

  take(network: string, now: number, weight: number, what: string): Refusal | undefined {
    const bucket = this.of(network, now);
    if (bucket.left < weight)
      return slowDown(`Too many ${what} from your address.`, this.waitMs(bucket, weight));
    bucket.left -= weight;
    return undefined;
  }

  waitMs({ left }: Bucket, weight: number): number {
    return Math.ceil((Math.max(0, weight - left) * 1000) / this.rate.perSecond);
  }
}

/** One subscriber holds a whole IPv6 /64, so it counts as one address. */
function networkOf(address: string): string {
  if (!address.includes(":") || address.includes(".")) return address.slice(0, 64);
  const [head = [], tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const zeros = Array<string>(Math.max(0, 8 - head.length - tail.length)).fill("0");
  return [...head, ...zeros, ...tail].slice(0, 4).join(":").slice(0, 64);
}

export function slowDown(what: string, retryAfterMs: number): Refusal {
  const reason = `${what} Nothing was done. Try again in ${retryAfterMs} ms.`;
  return { ...refuse("rate_limited", reason), retryAfterMs };
}

export type Meter = {
  /** Takes `weight` from the caller's allowance and its address's, or from neither. */
  take(address: string, caller: string | null, weight: number): Refusal | undefined;
  /** Takes from the address alone. */
  takeShared(address: string, weight: number): Refusal | undefined;
  /** Takes it even if that leaves a debt, for work that has been done already. */
  charge(address: string, caller: string | null, weight: number): void;
};

export function rateLimits(now = () => performance.now()) {
  const callers = new Allowances(RATES.caller);
  const addresses = new Allowances(RATES.address);
  const registrations = new Allowances(RATES.registrations);

  function bucketsOf(address: string, caller: string | null): [own: Bucket, shared: Bucket] {
    const [network, at] = [networkOf(address), now()];
    return [callers.of(caller ?? `@${network}`, at), addresses.of(network, at)];
  }

  const meter: Meter = {
    take(address, caller, weight) {
      const [own, shared] = bucketsOf(address, caller);
      if (own.left < weight || shared.left < weight) {
        const who = own.left < weight && caller !== null ? "you" : "your address";
        return slowDown(
          `Too many calls from ${who}. To wait for a tick, call observe with await: true.`,
          Math.max(callers.waitMs(own, weight), addresses.waitMs(shared, weight)),
        );
      }
      own.left -= weight;
      shared.left -= weight;
      return undefined;
    },
    takeShared: (address, weight) => addresses.take(networkOf(address), now(), weight, "requests"),
    charge(address, caller, weight) {
      for (const bucket of bucketsOf(address, caller)) bucket.left -= weight;
    },
  };

  const admit = (address: string) => registrations.take(networkOf(address), now(), 1, "registrations");
  return { meter, admit };
}

/** Counts what is held open, by holder and in all. */
export class Seats {
  private readonly held = new Map<string, number>();
  private total = 0;

  constructor(private readonly capacity: Capacity) {}

  heldBy(holder: string): number {
    return this.held.get(holder) ?? 0;
  }

  /** Why there is no seat, if there is none. `what` is plural. */
  full(holder: string, what: string): string | undefined {
    const { each, all } = this.capacity;
    if (this.heldBy(holder) >= each) return `You have ${each} ${what} already.`;
    return this.total >= all ? `This world has ${all} ${what} already.` : undefined;
  }

  /** Returns how to give it up. */
  take(holder: string, amount = 1): () => void {
    this.count(holder, amount);
    return () => this.count(holder, -amount);
  }

  private count(holder: string, change: number): void {
    const count = this.heldBy(holder) + change;
    if (count === 0) this.held.delete(holder);
    else this.held.set(holder, count);
    this.total += change;
  }
}
