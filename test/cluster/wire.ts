/** A cable between one node and the test's own database, which can fail in the middle of a commit. */
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** The message that ends a statement, and on which the server commits it. */
const SYNC = Buffer.from("S\0\0\0\x04");

type Ends = { node: Socket; database: Socket; statement: Buffer; sever(): void };

const FAULTS = {
  /** The server commits, and its answer is lost. */
  afterCommit({ node, database, statement }: Ends) {
    database.removeAllListeners("data").once("data", () => node.destroy());
    database.write(statement);
  },
  /** The server runs the statement, and the connection breaks before it is told to commit. */
  beforeCommit({ database, statement }: Ends) {
    database.end(statement.subarray(0, -SYNC.length));
  },
  /** The same, but nothing breaks: the node falls silent, and its session keeps its locks. */
  silence({ database, statement, sever }: Ends) {
    database.write(statement.subarray(0, -SYNC.length));
    sever();
  },
};

export async function wireTo(databaseUrl) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const sockets = new Set<Socket>();
  let isSevered = false;
  let trap: { text: string; spring(ends: Ends): void } | undefined;
  const sever = () => {
    isSevered = true;
  };

  const server = createServer({ noDelay: true }, (node) => {
    const database = connect({ port, host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [node, database],
      [database, node],
    ]) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => isSevered || to.destroy());
    }
    database.on("data", (bytes) => isSevered || node.write(bytes));
    node.on("data", (statement) => {
      if (isSevered) return;
      const sprung =
        trap && statement.includes(trap.text) && statement.subarray(-SYNC.length).equals(SYNC) && trap;
      if (!sprung) return void database.write(statement);
      trap = undefined;
      sprung.spring({ node, database, statement, sever });
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const dropAll = () => {
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    dropAll();
  });

  url.port = String((server.address() as AddressInfo).port);
  return {
    url: url.href,
    /** Resolves once the fault has struck the next statement that holds `text`. */
    strike(fault: keyof typeof FAULTS, text) {
      return new Promise((resolve) => {
        trap = { text, spring: (ends) => resolve(FAULTS[fault](ends)) };
      });
    },
    mend() {
      dropAll();
      isSevered = false;
    },
  };
}
