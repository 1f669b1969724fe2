/** A segment's file. It is written whole or not at all, and checked against its hash whenever it is read. */
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { createBLAKE3 } from "hash-wasm";
import type { SegmentInfo } from "../view/public.ts";
import { FolderError, syncPath } from "./database.ts";
import { giveWay } from "./give-way.ts";

export const SEGMENTS_FOLDER = "segments";

/** As much as is hashed, or read for packing, at a time. */
export const SLICE_BYTES = 256 * 1024;
const UNZIP_CHUNK_BYTES = 1024 * 1024;

/** A segment that is missing or damaged. Its message names no path outside the folder. */
export class LostSegment extends FolderError {}

export function segmentFile(number: number): string {
  return join(SEGMENTS_FOLDER, `${String(number).padStart(8, "0")}.jsonl.gz`);
}

async function hashOf(bytes: Buffer): Promise<string> {
  const hasher = await createBLAKE3();
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    await giveWay();
    hasher.update(bytes.subarray(at, at + SLICE_BYTES));
  }
  return hasher.digest("hex");
}

/** Returns its hash, once it is on disk. */
export async function writeSegment(dir: string, number: number, bytes: Buffer): Promise<string> {
  const path = join(dir, segmentFile(number));
  await mkdir(join(dir, SEGMENTS_FOLDER), { recursive: true });
  await writeFile(`${path}.part`, bytes, { flush: true });
  await rename(`${path}.part`, path);
  for (const folder of [join(dir, SEGMENTS_FOLDER), dir]) await syncPath(folder);
  return hashOf(bytes);
}

export async function readSegment(
  dir: string,
  { number, firstSeq, lastSeq, hash }: SegmentInfo,
): Promise<Buffer> {
  const file = segmentFile(number);
  const fault = (what: string) =>
    new LostSegment(`${file} (records ${firstSeq} to ${lastSeq}) ${what}. Restore it from a backup.`);
  const bytes = await readFile(join(dir, file)).catch((error: NodeJS.ErrnoException) => {
    throw fault(error.code === "ENOENT" ? "is missing" : `cannot be read (${error.code})`);
  });
  if ((await hashOf(bytes)) !== hash) throw fault("is damaged");
  return bytes;
}

export async function unzipSegment(dir: string, segment: SegmentInfo): Promise<Buffer> {
  return promisify(gunzip)(await readSegment(dir, segment), { chunkSize: UNZIP_CHUNK_BYTES });
}
