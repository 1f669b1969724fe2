/** The options that shape the world rather than one node. Whichever node leads uses those in the database. */
import type { ServeOptions } from "../http/serve.ts";

export type Policy = Pick<ServeOptions, "inviteOnly" | "lockstep" | "rateLimit" | "tickMs">;

export function policyOf({ inviteOnly, lockstep, rateLimit, tickMs }: Policy): Policy {
  return { inviteOnly, lockstep, rateLimit, tickMs };
}

/** As it would be typed. */
export function describePolicy({ inviteOnly, lockstep, rateLimit, tickMs }: Policy): string {
  const flags = [
    inviteOnly !== undefined && (inviteOnly ? "--invite-only" : "--no-invite-only"),
    lockstep && "--lockstep",
    !rateLimit && "--no-rate-limit",
    tickMs !== undefined && `--tick-ms ${tickMs}`,
  ];
  return flags.filter(Boolean).join(" ") || "none of them";
}
