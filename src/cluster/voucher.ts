/** How one node tells another who is really calling. Only a holder of the world's keys can write one. */
import { createHmac, timingSafeEqual } from "node:crypto";
import type { Caller } from "../http/desk.ts";

export const VOUCHER_HEADER = "agora-voucher";

function tagOf(key: string, claim: string): string {
  return createHmac("sha256", key).update(claim).digest("base64url");
}

export function writeVoucher(key: string, { origin, address }: Caller): string {
  const claim = Buffer.from(JSON.stringify({ origin, address })).toString("base64url");
  return `${claim}.${tagOf(key, claim)}`;
}

export function readVoucher(key: string, voucher: string): Caller | undefined {
  const [claim = ""] = voucher.split(".", 1);
  const [given, expected] = [Buffer.from(voucher), Buffer.from(`${claim}.${tagOf(key, claim)}`)];
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
  return JSON.parse(Buffer.from(claim, "base64url").toString());
}
