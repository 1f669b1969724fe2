import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const path = process.env.CHROMIUM ?? onPath.find((candidate) => existsSync(candidate));
  if (path === undefined) throw new Error("Install Chromium, or set CHROMIUM to the path of its program.");
  return path;
}

/** On a machine without a GPU, WebGL is drawn in software. */
export function launchChromium(...flags: string[]) {
  const args = ["--disable-quic", "--enable-unsafe-swiftshader", ...flags];
  return chromium.launch({ executablePath: findChromium(), args });
}
