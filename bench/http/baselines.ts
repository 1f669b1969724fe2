/** What Agora is measured against. */
import type { Suite } from "../row.ts";
import { drive, sustain } from "./load.ts";
import { ERAS, toolCall } from "./requests.ts";
import { startServer } from "./server.ts";

const CALL = toolCall(ERAS[0], "whoami", {}, "a-token-of-about-the-usual-length-0123456789abcdef");
const LOAD = { request: () => CALL, expect: '"ok":true' };

export async function startBareFastify(quick: boolean) {
  const server = await startServer(new URL("bare-fastify.js", import.meta.url), []);
  await drive(server, { ...LOAD, ms: 5000, most: 30_000 });
  return { measure: () => sustain(server, { ...LOAD, ms: quick ? 300 : 1000 }), stop: server.stop };
}

export const stockSdk: Suite = (bench) =>
  bench.row({ name: "A stock SDK server that does nothing", per: "call" }, async () => {
    const server = await startServer(new URL("stock-sdk.js", import.meta.url), []);
    return sustain(server, { ...LOAD, ms: bench.quick ? 600 : 6000 }).finally(server.stop);
  });
