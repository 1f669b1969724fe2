// The official SDK, set up as its guide says, with one tool that does nothing.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";

const result = { content: [{ type: "text", text: "ok" }], structuredContent: { ok: true } };
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "stock", version: "1" });
  server.registerTool("whoami", {}, () => result);
  return server;
});
const http = createServer(toNodeHandler(handler)).listen(0, "127.0.0.1", () =>
  console.log(JSON.stringify({ listening: `http://127.0.0.1:${http.address().port}` })),
);
