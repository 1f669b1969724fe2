import { Command } from "commander";
import { verifyFolder } from "../verify/verify.ts";
import { folderArgument, option } from "./options.ts";

export const verifyCommand = new Command("verify")
  .description("fold and audit a world's log")
  .addArgument(folderArgument())
  .addOption(option("--fold-only", "check the chain, seals and signatures, but do not run the law again"))
  .addOption(option("--json", "print the report as JSON"))
  .action(async (dir: string, { foldOnly, json }: { foldOnly?: boolean; json?: boolean }) => {
    const report = await verifyFolder(dir, foldOnly);
    const { records, audited, hash } = report;
    console.log(
      json ? JSON.stringify(report) : `Verified ${records} records (${audited} audited) up to ${hash}.`,
    );
  });
