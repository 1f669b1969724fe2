/** The thread that renews a lease. It ends when it cannot. */
import { setTimeout as sleep } from "node:timers/promises";
import { workerData } from "node:worker_threads";
import { Connection, DatabaseFault } from "./connection.ts";
import { Journal } from "./journal.ts";
import { Deadline, now, RENEW_MS, type Renewal } from "./lease.ts";

const { session, tenure, cells } = workerData as Renewal;
const journal = new Journal(new Connection(session));
const deadline = new Deadline(cells);

while (deadline.isBeating && !deadline.hasPassed) {
  const asked = now();
  try {
    if (!(await journal.renew(tenure))) break;
    deadline.extend(asked);
    await sleep(RENEW_MS);
  } catch (error) {
    if (!(error instanceof DatabaseFault)) throw error;
    await sleep(RENEW_MS / 5);
  }
}
journal.db.close();
