// The unit, U: Fastify parses a call and answers with a constant.
import Fastify from "fastify";

const result = { content: [{ type: "text", text: "ok" }], structuredContent: { ok: true } };
const app = Fastify().post("/mcp", async ({ body }) => ({ jsonrpc: "2.0", id: body.id, result }));
console.log(JSON.stringify({ listening: await app.listen({ host: "127.0.0.1", port: 0 }) }));
