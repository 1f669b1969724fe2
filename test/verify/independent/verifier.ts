// A second verifier, written from spec/log.md and its vectors alone. It is evidence that the spec is
// enough only while this folder shares no code with the rest of the project.
import {
  add,
  checkNoneEarly,
  checkNoneWithheld,
  emptyFold,
  type Fold,
  resultOf,
  type Verified,
} from "./fold.ts";
import { Fault, type LogRecord, readRecords } from "./records.ts";
import { apply, hash, noRows, type Row, stateHash, type Tables, type Write } from "./state.ts";

type State = {
  seq: number;
  horizon: number | null;
  cursor: number;
  stateHash: string;
  entities: (Row & { id: string })[];
  tables: Tables;
};
type Segment = { number: number; firstSeq: number; lastSeq: number; hash: string };
type SegmentList = { segments: Segment[]; more: boolean; next: number };

/** Makes every check of the spec on all that a server has. */
export async function verifyLog(text: string): Promise<Verified> {
  const fold = emptyFold();
  for (const record of readRecords(text, 0)) add(fold, record);
  checkNoneWithheld(fold.records, fold.horizon);
  checkNoneEarly(fold.records, fold.horizon);
  return resultOf(fold);
}

/** The `stateHash` of a state's rows after the events that follow its cursor. Earlier events are passed over. */
export async function follow(
  state: Pick<State, "cursor" | "entities" | "tables">,
  events: { id: number; writes: Write[] }[],
): Promise<string> {
  const rows = noRows();
  for (const row of state.entities) apply(rows, [["entities", row.id, row]]);
  for (const [name, table] of Object.entries(state.tables))
    for (const [key, row] of Object.entries(table)) apply(rows, [[name, key, row]]);
  let { cursor } = state;
  for (const event of events.filter(({ id }) => id > state.cursor)) {
    if (event.id !== ++cursor) throw new Error(`Event ${event.id} came in place of event ${cursor}.`);
    apply(rows, event.writes);
  }
  return stateHash(rows);
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response;
}

/** Decodes without repair, so that the text's hash is that of the bytes as they came. */
const exactText = async (response: Response): Promise<string> =>
  new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await response.arrayBuffer());

/** Folds a text's records as far as `last`, and returns them. */
function addThrough(fold: Fold, text: string, last: number): LogRecord[] {
  const first = fold.records.length;
  for (const record of readRecords(text, first)) {
    add(fold, record);
    if (record.seq === last) break;
  }
  if (fold.records.length === first) throw new Fault(first, "the server does not give it");
  return fold.records.slice(first);
}

async function* segmentsOf(base: string): AsyncGenerator<Segment> {
  for (let query = ""; ; ) {
    const list: SegmentList = await (await get(`${base}/segments${query}`)).json();
    yield* list.segments;
    if (!list.more) return;
    query = `?after=${list.next}`;
  }
}

async function addSegment(fold: Fold, base: string, segment: Segment, last: number): Promise<void> {
  const first = fold.records.length;
  const name = `segment ${segment.number}`;
  if (segment.firstSeq !== first) throw new Fault(first, `${name} does not begin with it`);
  const file = await (await get(`${base}/segments/${segment.number}`)).arrayBuffer();
  if (hash(new Uint8Array(file)) !== segment.hash) throw new Fault(first, `${name} has the wrong hash`);
  const unzipped = new Blob([file]).stream().pipeThrough(new DecompressionStream("gzip"));
  addThrough(fold, await exactText(new Response(unzipped)), last);
  if (fold.records.length - 1 !== Math.min(segment.lastSeq, last))
    throw new Fault(fold.records.length, `${name} does not end where it is listed to`);
}

function horizonOf(page: Response): number {
  const header = page.headers.get("Agora-Horizon") ?? "";
  if (!/^(-1|\d+)$/.test(header)) throw new Error(`Agora-Horizon is "${header}", which is no horizon.`);
  return Number(header);
}

/** Verifies a served world as far as its /state, which is read first because the world may be live. */
export async function verifyServer(url: string | URL): Promise<Verified> {
  const base = String(url).replace(/\/$/, "");
  const state: State = await (await get(`${base}/state`)).json();
  const fold = emptyFold();
  for await (const segment of segmentsOf(base)) {
    if (segment.firstSeq > state.seq) break;
    await addSegment(fold, base, segment, state.seq);
  }
  // Segments come with no horizon, so one page is read even if they held every record.
  do {
    const after = Math.min(fold.records.length, state.seq) - 1;
    const page = await get(`${base}/log?after=${after}&through=${state.seq}`);
    const text = await exactText(page);
    const horizon = horizonOf(page);
    if (fold.records.length <= state.seq) checkNoneWithheld(addThrough(fold, text, state.seq), horizon);
    // If the world has not moved on, the log's own horizon counts, and not the server's word for it.
    const still = fold.records.length - 1 === Number(page.headers.get("Agora-Seq"));
    checkNoneEarly(fold.records, still ? fold.horizon : horizon);
  } while (fold.records.length <= state.seq);
  checkNoneWithheld(fold.records, fold.horizon);

  const result = resultOf(fold);
  const claims = [
    ["horizon", state.horizon, result.horizon],
    ["cursor", state.cursor, result.events.length],
    ["stateHash", state.stateHash, result.stateHash],
    ["rows that hash to", await follow(state, []), result.stateHash],
  ];
  for (const [name, served, folded] of claims)
    if (served !== folded) throw new Fault(state.seq, `/state has ${name} ${served}, and the log ${folded}`);
  return result;
}
