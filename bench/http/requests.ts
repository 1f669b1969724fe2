/** HTTP requests, as text. */
export const ERAS = ["2026-07-28", "2025-11-25"] as const;
export type Era = (typeof ERAS)[number];

const META = `,"_meta":${JSON.stringify({
  "io.modelcontextprotocol/protocolVersion": ERAS[0],
  "io.modelcontextprotocol/clientCapabilities": {},
})}`;

export function toolCall(era: Era, name: string, args: object, token?: string): string {
  const modern = era === ERAS[0];
  const params = `{"name":"${name}","arguments":${JSON.stringify(args)}${modern ? META : ""}}`;
  const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`;
  return (
    "POST /mcp HTTP/1.1\r\nhost: 127.0.0.1\r\ncontent-type: application/json\r\n" +
    `accept: application/json, text/event-stream\r\nmcp-protocol-version: ${era}\r\n` +
    (modern ? `mcp-method: tools/call\r\nmcp-name: ${name}\r\n` : "") +
    (token ? `authorization: Bearer ${token}\r\n` : "") +
    `content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`
  );
}

export function get(path: string): string {
  return `GET ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\n\r\n`;
}
