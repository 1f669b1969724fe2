/** Arguments and options that several commands share. */
import { Argument, InvalidArgumentError, Option } from "commander";

/** An option that can also be set as `AGORA_<NAME>`. */
export function option(flags: string, description: string): Option {
  const made = new Option(flags, description);
  return made.env(`AGORA_${made.name().toUpperCase().replaceAll("-", "_")}`);
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

export const folderArgument = () => new Argument("[dir]", "the world's folder").default("./world");

export const genesisOption = () =>
  option("--genesis <preset|file>", "a preset's name or a JSON file, for a new world (default: agora)");

export const portOption = () =>
  option("--port <port>", "0 takes any free one").default(8787).argParser(wholeNumber(0, 65_535));

export const hostOption = () => option("--host <host>", "the address to listen on").default("127.0.0.1");
