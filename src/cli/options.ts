/** Arguments and options that several commands share. */
import { existsSync } from "node:fs";
import { Argument, type Command, InvalidArgumentError, Option } from "commander";

const ON = /^(1|true|yes|on)$/i;
const OFF = /^(0|false|no|off)$/i;

/** An option that can also be set as `AGORA_<NAME>`. */
export function option(flags: string, description: string): Option {
  const made = new Option(flags, description);
  return made.env(`AGORA_${made.name().toUpperCase().replaceAll("-", "_")}`);
}

/** Commander turns a switch on if its variable exists at all. So unset those that are empty, or say no. */
export function readEnvironment(command: Command): void {
  for (const { envVar, required, optional } of command.options) {
    if (envVar === undefined) continue;
    const value = process.env[envVar]?.trim() ?? "";
    const isSwitch = !required && !optional;
    if (value === "" || (isSwitch && OFF.test(value))) delete process.env[envVar];
    else if (isSwitch && !ON.test(value)) throw new Error(`${envVar} must be true or false, not "${value}".`);
    else process.env[envVar] = value;
  }
  command.commands.forEach(readEnvironment);
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  return (text) => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a whole number, ${range}.`);
  };
}

/** For an option that may be repeated, or hold several values between commas. */
export function listOf<Item>(parse: (text: string) => Item): (text: string, earlier?: Item[]) => Item[] {
  return (text, earlier = []) => [...earlier, ...text.split(",").map((item) => parse(item.trim()))];
}

/** A scheme, a host and perhaps a port, spelled as a browser would send them. */
export function webOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("It must be an origin with no path, such as https://agora.example.org.");
}

/** A URL, or a host and a port. */
const ADDRESS = /^(https?:\/\/|(localhost|[\w-]+(\.[\w-]+)+|\[[\da-f:]+\]):\d+(\/|$))/i;

export function folder(text: string): string {
  if (!ADDRESS.test(text) || existsSync(text)) return text;
  throw new InvalidArgumentError("This command takes a world's folder, not the address where it is served.");
}

export const folderArgument = () =>
  new Argument("[dir]", "the world's folder").default("./world").argParser(folder);

export const jsonOption = () => option("--json", "print JSON");

export const genesisOption = () =>
  option("--genesis <preset|file>", "a preset's name or a JSON file, for a new world (default: agora)");

export const portOption = () =>
  option("--port <port>", "0 takes any free one").default(8787).argParser(wholeNumber(0, 65_535));

export const hostOption = () => option("--host <host>", "the address to listen on").default("127.0.0.1");

export const publicUrlOption = () =>
  option("--public-url <url>", "where clients reach this server, if through a proxy").argParser(webOrigin);

export const trustProxyOption = () =>
  option("--trust-proxy", "believe the X-Forwarded-* headers of the one proxy in front");

/** It has no parser, because Commander quotes a value that one refuses, and this may hold a password. */
export const postgresOption = () =>
  option("--postgres <url>", "the database that the world lives in, for several nodes to serve");

export const rateLimitOption = () => option("--no-rate-limit", "lift the limits on how often a client calls");

export const logLevelOption = () =>
  option("--log-level <level>", "what to log to stderr, as JSON lines")
    .choices(["silent", "error", "warn", "info"])
    .default("warn");
