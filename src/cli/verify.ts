import { existsSync } from "node:fs";
import { Command } from "commander";
import { type Checkpoint, isCheckpoint } from "../log/checkpoint.ts";
import { isObject } from "../log/json.ts";
import { LogError } from "../log/record.ts";
import { type Report, verifyFolder, verifyUrl } from "../verify/verify.ts";
import { readJsonFile } from "../world/files.ts";
import { option } from "./options.ts";
import { examples, report, withProgress } from "./output.ts";

type Flags = { foldOnly?: boolean; json?: boolean; checkpoint?: string };

/** What `/checkpoint` gave, or anything with a `checkpoint` in it, such as an attestation. */
function readCheckpoint(path: string): Checkpoint {
  const saved = readJsonFile(path);
  const checkpoint = isObject(saved) ? (saved.checkpoint ?? saved) : saved;
  if (isCheckpoint(checkpoint)) return checkpoint;
  throw new Error(`${path} holds no checkpoint. Save one from /checkpoint, or with \`agora verify --json\`.`);
}

function describe(found: Report, foldOnly: boolean | undefined, saved: Checkpoint | undefined): string[] {
  const { world, publicKey, records, hash, audited, otherEpochs, stateHash, checkpoint } = found;
  const sealed = records - audited - otherEpochs;
  const lines = [
    `Verified ${records} record${records === 1 ? "" : "s"} (${audited} audited) up to ${hash}.`,
    `World ${world}, key ${publicKey}, signed up to record ${checkpoint.seq}.`,
    !foldOnly && sealed > 0 && `Still sealed, so only their chain and open parts were checked: ${sealed}.`,
    otherEpochs > 0 && `Written by another epoch's referee, so folded and not audited: ${otherEpochs}.`,
    stateHash !== null && `The server's /state is what the log gives: ${stateHash}.`,
    saved && `Nothing was rewritten up to the saved checkpoint, at record ${saved.seq}.`,
  ];
  return lines.filter((line) => typeof line === "string");
}

async function verify(source: string, { foldOnly, json, checkpoint: path }: Flags): Promise<void> {
  const checkpoint = path === undefined ? undefined : readCheckpoint(path);
  const run = /^https?:\/\//i.test(source) ? verifyUrl : verifyFolder;
  if (run === verifyFolder && !existsSync(source))
    throw new Error(
      `There is no folder ${source}. For a served world, begin its address with http:// or https://.`,
    );
  try {
    const found = await withProgress("Verifying", (onProgress) =>
      run(source, { foldOnly, checkpoint, onProgress }),
    );
    const attestation = {
      ok: true,
      source,
      at: new Date().toISOString(),
      ...found,
      holds: checkpoint ?? null,
    };
    report(json, attestation, ...describe(found, foldOnly, checkpoint));
  } catch (error) {
    if (error instanceof LogError) report(json, { ok: false, source, record: error.seq, fault: error.fault });
    throw error;
  }
}

export const verifyCommand = new Command("verify")
  .description("Fold and audit a world's log. At a fault, exit with 1 and name the first bad record.")
  .argument("[dir|url]", "the world's folder, or where it is served", "./world")
  .addOption(option("--fold-only", "check the chain, seals and signatures, but do not run the law again"))
  .addOption(
    option("--checkpoint <file>", "a checkpoint or attestation saved earlier, which the log must still hold"),
  )
  .addOption(option("--json", "print an attestation"))
  .addHelpText(
    "after",
    examples(
      "agora verify",
      "agora verify https://agora.example.org --json > seen.json",
      "agora verify https://agora.example.org --checkpoint seen.json",
    ),
  )
  .action(verify);
