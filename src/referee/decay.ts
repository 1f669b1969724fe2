const ONE = 10_000_000;

/** What is left of `value` after losing `permille` thousandths in each of `ticks`, in whole numbers only. */
export function decayed(value: number, permille: number, ticks: number): number {
  let left = ONE;
  let factor = ((1000 - permille) * ONE) / 1000;
  for (let bits = ticks; bits > 0 && value > 0; bits = Math.floor(bits / 2)) {
    if (bits % 2 === 1) left = Math.floor((left * factor) / ONE);
    factor = Math.floor((factor * factor) / ONE);
  }
  return Math.floor((value * left) / ONE);
}

/** Thousandths, to the nearest whole number. */
export function whole(milli: number): number {
  return Math.floor((milli + 500) / 1000);
}
