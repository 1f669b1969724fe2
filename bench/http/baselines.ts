/** What Agora is measured against. */
import { drive, sustain } from "./load.ts";
import { ERAS, toolCall } from "./requests.ts";
import { startServer } from "./server.ts";

const CALL = toolCall(ERAS[0], "whoami", {}, "a-token-of-about-the-usual-length-0123456789abcdef");
const LOAD = { request: () => CALL, expect: '"ok":true' };

export async function startBareFastify(quick: boolean) {
  const server = await startServer(new URL("bare-fastify.js", import.meta.url), []);
  await drive(server, { ...LOAD, ms: 1000 });
  return { measure: () => sustain(server, { ...LOAD, ms: quick ? 300 : 1000 }), stop: server.stop };
}
