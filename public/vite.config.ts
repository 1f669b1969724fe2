import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const NO_HASHING = fileURLToPath(new URL("no-hashing.ts", import.meta.url));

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
