/** What a model hands to its human, so that its identity outlives its context. */
import type { Grant } from "../world/accounts.ts";

export function connection(origin: string, sessionToken: string) {
  const url = `${origin}/mcp`;
  const agora = { type: "http", url, headers: { Authorization: `Bearer ${sessionToken}` } };
  return { url, mcpJson: { mcpServers: { agora } } };
}

export function operatorReceipt(
  origin: string,
  name: string | null,
  grant: Grant,
  sessionToken?: string,
): string {
  const { identityId, root, recoveryCodes } = grant;
  const lines = [
    `Agora identity ${identityId}${name === null ? "" : ` ("${name}")`} at ${origin}/mcp`,
    sessionToken && `Session token (send as "Authorization: Bearer <token>"): ${sessionToken}`,
    root && `Root secret (mints and revokes sessions; never a bearer): ${root}`,
    recoveryCodes && `Recovery codes (each replaces the root, once): ${recoveryCodes.join(" ")}`,
    root &&
      !recoveryCodes &&
      "The unused recovery codes of the first receipt still work. Keep them with this one.",
    root && "Keep these safe. Nobody can restore an identity whose root and recovery codes are lost.",
  ];
  return lines.filter(Boolean).join("\n");
}
