import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pagesIn = (dir) => readdirSync(dir).flatMap((name) => (name.endsWith(".md") ? join(dir, name) : []));
const PAGES = ["README.md", ...pagesIn("docs"), ...pagesIn("spec")];

const proseOf = (page) => readFileSync(page, "utf8").replace(/^```.*?^```/gms, "");

/** As GitHub makes them. */
function anchorsOf(page) {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page) {
  return Array.from(
    proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ([, path, anchor]) => ({
      file: path ? join(dirname(page), path) : page,
      anchor,
    }),
  );
}

test.each(PAGES)("every link in %s leads to a file, and to a heading in it", (page) => {
  const isAlive = ({ file, anchor }) => existsSync(file) && (!anchor || anchorsOf(file).includes(anchor));
  expect(linksOf(page).filter((link) => !isAlive(link))).toEqual([]);
});
