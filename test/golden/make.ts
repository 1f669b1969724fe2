/** `npm run golden` makes the golden world again. Once a release is out, do not: make the old one open instead. */
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createApp } from "../../src/http/app.ts";
import { listen, shutDown } from "../../src/http/serve.ts";
import { createWorld } from "../../src/library/index.ts";
import { verifyUrl } from "../../src/verify/verify.ts";
import { removeTemporary, temporaryFolder } from "../../src/world/staging.ts";
import { liveStory, PARAMS } from "../public/story.ts";
import { EXPECTED, saveGolden } from "./folder.ts";

const dir = temporaryFolder(tmpdir());
const local = await createWorld({ genesis: { seed: "golden", params: PARAMS }, seed: "golden", dir });
const [ada] = await liveStory(local);
const app = createApp(local.world.public, null, { rateLimit: false });
const report = await verifyUrl(await listen(app, { host: "127.0.0.1", port: 0 }));
await shutDown(app);
await local.close();

await saveGolden(dir);
removeTemporary(dir);
writeFileSync(EXPECTED, `${JSON.stringify({ report, sessionToken: ada.grant.sessionToken }, null, 2)}\n`);
console.log(`The golden world has ${report.records} records, up to ${report.hash}.`);
