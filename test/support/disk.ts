/** A disk that a test can fill without mounting one. `npm run full-disk` fills a real one. */
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PRELOAD = `
  import fs from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  const real = fs.statfsSync;
  fs.statfsSync = (dir) => (fs.existsSync(dir + "/.full") ? { ...real(dir), blocks: 1, bavail: 0 } : real(dir));
  syncBuiltinESMExports();`;

/** Options for a process whose folders look full between `fillDisk` and `makeRoom`. */
export const FILLABLE = {
  env: { ...process.env, NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(PRELOAD)}` },
};

export const fillDisk = (dir) => writeFileSync(join(dir, ".full"), "");
export const makeRoom = (dir) => rmSync(join(dir, ".full"));
