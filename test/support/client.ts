/** The official 2.x client, pinned to 2026-07-28. */
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";

/** With `answer`, it declares elicitation and fills each form's one field with `answer(field)`. */
export async function connect(url, { token = undefined, answer = undefined } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      capabilities: answer ? { elicitation: { form: {} } } : {},
      versionNegotiation: { mode: { pin: "2026-07-28" } },
    },
  );
  if (answer) {
    client.setRequestHandler("elicitation/create", ({ params }) => {
      const [field] = Object.keys(params.requestedSchema.properties);
      return { action: "accept", content: { [field]: answer(field) } };
    });
  }
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  await client.connect(
    new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }),
  );
  onTestFinished(() => client.close());
  const call = async (name, args = {}) =>
    (await client.callTool({ name, arguments: args })).structuredContent;
  return { client, call };
}
