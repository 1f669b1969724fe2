import { Command, Option } from "commander";
import { exportWorld, importWorld, salvageWorld } from "../cluster/move.ts";
import type { Report } from "../verify/verify.ts";
import { jsonOption, postgresOption } from "./options.ts";
import { type Advance, examples, report, withProgress } from "./output.ts";

type Flags = { readonly postgres: string; readonly yes?: boolean; readonly json?: boolean };

async function move(
  dir: string,
  { json }: Flags,
  job: (advance: Advance) => Promise<Report>,
  outcome: string,
) {
  const { world, records, hash } = await withProgress("Verifying", job);
  report(
    json,
    { dir, world, records, hash },
    `Verified ${records} records of world ${world}, up to ${hash}.`,
    outcome,
  );
}

export const postgresCommand = new Command("postgres")
  .description(
    "Move a world into PostgreSQL or out of it. Each move verifies, and leaves one place that can write.",
  )
  .addHelpText(
    "after",
    examples(
      "agora postgres import ./world --postgres postgres://agora@db.internal/agora",
      "agora postgres export ./world --postgres postgres://agora@db.internal/agora",
    ),
  );

postgresCommand
  .command("import")
  .description("move a world into an empty database; stop its server first")
  .argument("<dir>", "the world's folder, which becomes a node's")
  .addOption(postgresOption().makeOptionMandatory())
  .addOption(jsonOption())
  .action((dir: string, flags: Flags) =>
    move(
      dir,
      flags,
      (advance) => importWorld(dir, flags.postgres, advance),
      `It now lives in PostgreSQL, signing key and all. Serve it with: agora serve ${dir} --postgres <url>`,
    ),
  );

postgresCommand
  .command("export")
  .description("move a world out to a folder; stop every node first")
  .argument("<dir>", "an empty or new folder, or a node's")
  .addOption(postgresOption().makeOptionMandatory())
  .addOption(jsonOption())
  .action((dir: string, flags: Flags) =>
    move(
      dir,
      flags,
      (advance) => exportWorld(flags.postgres, dir, advance),
      `The database refuses nodes from now on, but holds the signing key until you drop it. Serve the world with: agora serve ${dir}`,
    ),
  );

postgresCommand
  .command("salvage")
  .description("when the database is lost for good, make a node's folder a world of its own")
  .argument("<dir>", "a stopped node's folder, or a backup of one")
  // No variable sets this: consent to the irreversible must not be inherited.
  .addOption(new Option("-y, --yes", "confirm that the database is lost"))
  .addOption(jsonOption())
  .action((dir: string, flags: Flags) => {
    if (!flags.yes)
      throw new Error(
        "If the database is ever served again, two places will sign for one world. While it answers, use `agora postgres export`. If it is lost for good, add --yes.",
      );
    return move(dir, flags, (advance) => salvageWorld(dir, advance), `Serve it with: agora serve ${dir}`);
  });
