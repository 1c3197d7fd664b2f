import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { defineConfig } from "vite";

// The server embeds these copies, and so compresses nothing itself.
const compress = {
  name: "compress",
  writeBundle({ dir }) {
    for (const name of readdirSync(`${dir}/assets`)) {
      writeFileSync(`${dir}/assets/${name}.gz`, gzipSync(readFileSync(`${dir}/assets/${name}`), { level: 9 }));
    }
  },
};

// For `npm run dev`, give the server this page's address as CAIRN_PUBLIC_URL.
const server = process.env.CAIRN_URL ?? "http://127.0.0.1:7411";

export default defineConfig({
  plugins: [compress],
  build: {
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    rolldownOptions: {
      // Libraries say "use client" for server rendering, which the console does not do.
      onLog: (level, log, report) => log.code !== "MODULE_LEVEL_DIRECTIVE" && report(level, log),
    },
  },
  server: { proxy: { "^/(v1|mcp|\\.well-known|openapi|oauth/(?!.*authorize))": server } },
});
