/** The earshots of what was said aloud, packed so that a reader can go through many without parsing any. */
import type { Earshot } from "../referee/earshot.ts";

/** Each is these, as 32-bit integers. */
const [N, INDEX, X, Y, Z, WITHIN, VANTAGE, BYTES] = [0, 4, 8, 12, 16, 20, 24, 28];
const NONE = -1;
/** Law may name any safe integer, and no lattice is this large. */
const FAR = 2 ** 30;

const narrow = (value: number) => Math.max(-FAR, Math.min(FAR, value));

export class Airings {
  private view: DataView;
  count: number;

  constructor(bytes: Uint8Array = new Uint8Array()) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.count = bytes.length / BYTES;
  }

  get bytes(): Uint8Array {
    return new Uint8Array(this.view.buffer, this.view.byteOffset, this.count * BYTES);
  }

  /** `n` is its place among the period's notes, and `index` among those that were said aloud. */
  add(n: number, index: number, { at, within, vantage = NONE }: Earshot): void {
    const start = this.count * BYTES;
    if (start === this.view.byteLength) {
      const larger = new Uint8Array(2 * start + BYTES);
      larger.set(this.bytes);
      this.view = new DataView(larger.buffer);
    }
    const { x = 0, y = 0, z = 0 } = at ?? {};
    for (const [field, value] of [n, index, x, y, z, at === null ? NONE : within, vantage].entries())
      this.view.setInt32(start + 4 * field, narrow(value), true);
    this.count++;
  }

  n(place: number): number {
    return this.read(place, N);
  }

  index(place: number): number {
    return this.read(place, INDEX);
  }

  earshot(place: number): Earshot {
    const within = this.read(place, WITHIN);
    const vantage = this.read(place, VANTAGE);
    const at =
      within === NONE ? null : { x: this.read(place, X), y: this.read(place, Y), z: this.read(place, Z) };
    return { at, within, vantage: vantage === NONE ? undefined : vantage };
  }

  private read(place: number, field: number): number {
    return this.view.getInt32(place * BYTES + field, true);
  }
}
