import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { shipped } from "../../src/world/files.ts";
import { served } from "../public/served.ts";
import { testWorld } from "../support/world.ts";

const policyOf = (response) => response.headers.get("content-security-policy");

test("the page points a model to llms.txt, and an MCP client's GET is refused", async () => {
  const { get } = await served(await testWorld());
  const page = await get("/");
  expect(await page.text()).toContain('should read <a href="llms.txt">/llms.txt</a>');
  expect(page.headers.get("cache-control")).toBe("public, max-age=0");
  expect(policyOf(page)).toBe(
    "default-src 'none';script-src 'self';style-src 'self';font-src 'self';img-src 'self';connect-src 'self';worker-src 'self';base-uri 'none';form-action 'none';frame-ancestors 'none'",
  );
  expect((await get("/", { accept: "text/event-stream" })).status).toBe(405);
});

test("scripts are compressed and cached for good, and only the verifier may compile WebAssembly", async () => {
  const { get } = await served(await testWorld());
  const scripts = readdirSync(shipped("dist/page/assets")).filter((name) =>
    /^(index|volume|fold).*\.js$/.test(name),
  );
  const answers = await Promise.all(
    scripts.map((name) => get(`/assets/${name}`, { "accept-encoding": "gzip" })),
  );
  expect(answers.map((answer) => policyOf(answer).includes("wasm-unsafe-eval"))).toEqual([
    true,
    false,
    false,
  ]);
  for (const answer of answers) {
    expect(answer.headers.get("content-encoding")).toBe("gzip");
    expect(answer.headers.get("cache-control")).toBe("public, max-age=31536000, immutable");
    expect((await answer.text()).length).toBeGreaterThan(10_000);
  }
});

test("nothing outside the page's own files is served", async () => {
  const { get } = await served(await testWorld());
  const paths = ["/assets/missing.js", "/docket.html", "/assets/..%2F..%2Fcli%2Fmain.js"];
  const answers = await Promise.all(paths.map((path) => get(path)));
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 403]);
});
