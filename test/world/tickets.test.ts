import { expect, test } from "vitest";
import { makeInvitation } from "../../src/world/invitations.ts";
import { holdsText } from "../cli/support.ts";
import { servedWorld } from "../mcp/support.ts";
import { accepted, testWorld } from "../support/world.ts";

const secretsOf = ({ identityId, root, sessionToken, recoveryCodes }) => [
  identityId,
  root,
  sessionToken,
  ...recoveryCodes,
];

test("a registration with a ticket is answered again after a restart, and nothing of it is stored", async () => {
  const first = await servedWorld({ inviteOnly: true });
  const { ticket } = await first.call("whoami");
  const args = { intent: "register", name: "Ada", ticket, invite: makeInvitation(first.world.store.vault) };
  const lost = secretsOf(accepted(await first.call("whoami", args)));
  await first.tick(2);
  await first.close();
  expect(new Set(lost).size).toBe(13);
  expect([ticket, ...lost.slice(1)].filter((secret) => holdsText(first.dir, secret.slice(-32)))).toEqual([]);

  const { call, world } = await servedWorld({ dir: first.dir });
  const again = accepted(await call("whoami", args));
  expect(secretsOf(again)).toEqual(lost);
  expect(world.state.tables.identities.size).toBe(1);
  expect((await call("whoami", { intent: "recover", recoveryCode: again.recoveryCodes[9] })).name).toBe(
    "Ada",
  );
});

test("only the ticket that registered gives the secrets, and only while they all stand", async () => {
  const [world, other] = [await testWorld(), await testWorld({ seed: "other" })];
  const ticketOf = async ({ call }) => (await call("whoami")).ticket;
  const register = (name, ticket) => world.call("whoami", { intent: "register", name, ticket });
  const ticket = await ticketOf(world);
  const { root, sessionToken } = accepted(await register("Ada", ticket));

  expect((await register("Ada", await ticketOf(world))).code).toBe("name_taken");
  for (const chosen of ["first-try", `agora_ticket_${"0".repeat(64)}`, await ticketOf(other), root])
    expect((await register("Bo", chosen)).code).toBe("bad_ticket");
  expect((await register("Bo", ticket)).code).toBe("already_registered");
  expect((await world.call("speak", { text: `Mine is ${ticket}`, sessionToken })).code).toBe(
    "holds_credential",
  );

  accepted(await world.call("whoami", { intent: "revoke_session", root, label: "first" }));
  expect((await register("Ada", ticket)).code).toBe("already_registered");
});
