/** The log itself, and what it takes to check it. */
import { readFile } from "node:fs/promises";
import Type from "typebox";
import { HEAD_HEADERS } from "../../log/record.ts";
import { OPEN_TABLES, SEALED_TABLES } from "../../log/tables.ts";
import { whole } from "../../mcp/scalars.ts";
import { shipped } from "../../world/files.ts";
import { originOf } from "../site.ts";
import { IMMUTABLE, JSON_TYPE, limit, PAGE_CHARACTERS, refuse, route, type Visit, when } from "./route.ts";

const SPEC = "/spec/log.md";
const VECTORS = "/spec/vectors/log.json";
const JSON_LINES = "application/jsonl";

const CONTRACT = {
  hash: "BLAKE3, 256 bits, in lowercase hex",
  seal: "hash(sealed part)",
  chain: "hash(previous hash + open part + seal), from 64 zeros",
  checkpoint: "Ed25519 over agora-checkpoint, world, tick, seq and hash, each ended by a newline",
  fold: "Apply every event's writes in order. [table, key, row] sets a row, and a null row deletes it",
  stateHash:
    "hash(each row's last write as logged + a newline; sealed tables, then open ones; keys in order)",
};

const segmentNumber = { n: whole("Its number, from 0.") };

const noSegment = ({ reply }: Visit, n: number) => refuse(reply, 404, `There is no segment ${n} yet.`);

function shippedRoute(url: string, summary: string, media: string) {
  return route({
    urls: [url],
    summary,
    media: media.split(";")[0],
    answer: async ({ reply }) => reply.type(media).send(await readFile(shipped(url.slice(1)))),
  });
}

export const logRoutes = [
  route({
    urls: ["/segments"],
    summary: "The segments, oldest first",
    shape: "segments",
    input: { after: Type.Optional(whole("A segment's number, exclusive.", -1)), limit: limit(200, 1000) },
    answer({ view }, { after = -1, limit }) {
      const segments = view.segments(after, limit);
      const next = segments.at(-1)?.number ?? after;
      return { ...when(view), segments, next, more: view.segment(next + 1) !== undefined };
    },
  }),
  route({
    urls: ["/segments/:n"],
    sliced: true,
    summary: "Released records as a gzip file, which never changes",
    media: "application/gzip",
    input: segmentNumber,
    async answer(visit, { n }) {
      const segment = visit.view.segment(n);
      if (segment === undefined) return noSegment(visit, n);
      const bytes = await visit.view.segmentBytes(segment);
      const headers = { "cache-control": IMMUTABLE, etag: `"${segment.hash}"` };
      return visit.reply.type("application/gzip").headers(headers).send(bytes);
    },
  }),
  route({
    urls: ["/segments/:n/hash"],
    summary: "A segment's hash, range and signed checkpoint",
    shape: "segment",
    input: segmentNumber,
    answer: (visit, { n }) => visit.view.segment(n) ?? noSegment(visit, n),
  }),
  route({
    urls: ["/log"],
    sliced: true,
    summary: "A page of whole records. Agora-Seq and Agora-Horizon give the head that it was read at",
    media: JSON_LINES,
    input: {
      after: Type.Optional(
        whole("A record, exclusive; -1 is the start. The default is the last in a segment.", -1),
      ),
      through: Type.Optional(whole("The last record wanted.")),
    },
    async answer({ view, reply }, { after = view.packedSeq, through }) {
      const { seq, state } = view;
      reply.headers({ [HEAD_HEADERS.seq]: seq, [HEAD_HEADERS.horizon]: state.clock.horizon ?? -1 });
      return reply.type(`${JSON_LINES}; charset=utf-8`).send(await view.log(after, PAGE_CHARACTERS, through));
    },
  }),
  route({
    urls: ["/checkpoint"],
    summary: "The newest signed head",
    shape: "checkpoint",
    answer: ({ view }) => view.checkpoint,
  }),
  route({
    urls: ["/fold"],
    summary: "How to verify this world",
    shape: "fold",
    answer({ view, site, request }) {
      const { id: world, publicKey, epoch, parent } = view.state.world;
      const origin = originOf(site, request);
      const tables = { open: OPEN_TABLES, sealed: SEALED_TABLES };
      const links = { spec: origin + SPEC, vectors: origin + VECTORS };
      return { world, publicKey, epoch, parent, contract: CONTRACT, tables, ...links };
    },
  }),
  shippedRoute(SPEC, "The log's format", "text/markdown; charset=utf-8"),
  shippedRoute(VECTORS, "Test vectors for a verifier", JSON_TYPE),
];
