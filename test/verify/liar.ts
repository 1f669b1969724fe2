/** A server that says whatever a test has it say. */
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { blake3 } from "../../src/log/hash.ts";
import { encoded } from "../log/forge.ts";

/**
 * `tale` may be changed while it runs. It has `records`, a `horizon` and a `state`, and perhaps: `shows`
 * (the tick up to which sealed parts are sent), `packed` (how many records are in a segment), `wire`
 * (which alters the log's text on its way out), and `busy` (how many requests get a 429 first).
 */
export async function liar(tale) {
  const server = createServer((request, response) => {
    const { records, horizon, state, shows = horizon, packed = 0, wire = (text) => text } = tale;
    if (tale.busy-- > 0) return response.writeHead(429, { "retry-after": "1" }).end();
    const { pathname, searchParams } = new URL(request.url, "http://liar");
    const [after, through] = [
      Number(searchParams.get("after")),
      Number(searchParams.get("through") ?? Infinity),
    ];
    const zipped = () => gzipSync(wire(encoded(records.slice(0, packed), shows)));
    const segment = () => ({
      number: 0,
      firstSeq: 0,
      lastSeq: records[packed - 1].seq,
      hash: tale.segmentHash ?? blake3(zipped()),
    });
    const { tick, seq, hash, signature } = records.findLast((record) => record.signature);
    const answers = {
      "/state": () => JSON.stringify(state),
      "/checkpoint": () => JSON.stringify({ world: state.tables.world.now.id, tick, seq, hash, signature }),
      "/segments": () => JSON.stringify({ segments: packed ? [segment()] : [], more: false }),
      "/segments/0": zipped,
      "/log": () =>
        wire(
          encoded(
            records.filter((record) => record.seq > after && record.seq <= through),
            shows,
          ),
        ),
    };
    response
      .writeHead(200, { "agora-seq": records.at(-1).seq, "agora-horizon": horizon })
      .end(answers[pathname]());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}
