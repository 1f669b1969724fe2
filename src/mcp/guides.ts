/** The onboarding texts. Each has one source, in which `{{origin}}` stands for the world that serves it. */
import { readFileSync } from "node:fs";
import { shipped } from "../world/files.ts";

export const SKILLS = {
  "agora-inhabit": "How to arrive in this world and keep your identity.",
  "agora-play": "How to live in this world, and how to change its law.",
} as const;

export const skillFile = (name: string) => `skills/${name}/SKILL.md`;

export function readGuide(file: string, origin: string): string {
  return readFileSync(shipped(file), "utf8").replaceAll("{{origin}}", () => origin);
}
