import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const inProject = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const NO_HASHING = inProject("public/no-hashing.ts");
const TYPEFACES = ["@fontsource-variable/newsreader", "@fontsource/ibm-plex-mono"];

export default defineConfig({
  // Every address is relative, so that the page works under any prefix that a proxy gives it.
  base: "./",
  publicDir: false,
  logLevel: "warn",
  // Plugins do not apply to workers.
  plugins: [
    {
      name: "no-hashing",
      enforce: "pre",
      resolveId: (id) => (id.endsWith("/log/hash.ts") ? NO_HASHING : null),
    },
    {
      // `build.license` covers only code, and a typeface's licence must travel with it too.
      name: "typeface-licenses",
      generateBundle() {
        const licenses = TYPEFACES.map((name) =>
          readFileSync(inProject(`node_modules/${name}/LICENSE`), "utf8"),
        );
        this.emitFile({ type: "asset", fileName: "typeface-licenses.txt", source: licenses.join("\n\n") });
      },
    },
  ],
  worker: { format: "es" },
  build: {
    outDir: "../dist/page",
    emptyOutDir: true,
    // The content security policy allows no `data:` addresses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
  },
});
