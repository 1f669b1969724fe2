/** Every request that the page makes. All are GETs of the public API, relative to the page. */
import type { Answer } from "../../src/http/routes/shapes.ts";
import type { Registry } from "./registry.ts";
import { type Query, withQuery } from "./route.ts";

export type Pulse = Answer<"pulse">;
export type Summary = Answer<"docket">["pending"][number];
export type Detail = Answer<"proposal">;
export type Person = Answer<"identities">["identities"][number];
export type Edge = Answer<"standing">["edges"][number];
export type Close = Answer<"ticks">["ticks"][number];
export type Enactment = Pick<
  Answer<"enactments">["enactments"][number],
  "tick" | "version" | "proposalId" | "title"
>;

type WithRegistry<Body> = Omit<Body, "registry"> & { readonly registry: Registry };

async function get<Body>(path: string, query?: Query): Promise<Body> {
  const response = await fetch(withQuery(path, query));
  if (response.ok) return response.json();
  // A proxy's error page is not JSON.
  const problem: Answer<"problem"> | null = await response.json().catch(() => null);
  throw new Error(problem?.reason ?? `The server answered ${response.status}.`);
}

async function getPages<Page extends { next: number | string | null; more: boolean }>(
  path: string,
  query: Query,
) {
  const pages: Page[] = [];
  do pages.push(await get(path, { ...query, after: pages.at(-1)?.next ?? query.after }));
  while (pages.at(-1)?.more);
  return pages as [Page, ...Page[]];
}

export const getPulse = () => get<Pulse>("pulse");
export const getState = () => get<WithRegistry<Answer<"state">>>("state");
export const getMap = (t: number) => getPages<Answer<"map">>("map", { t });
export const getRules = (tick?: number) => get<WithRegistry<Answer<"rules">>>("rules", { tick });
export const getDocket = (query: Query) => get<Answer<"docket">>("docket", query);
export const getProposal = (id: string) => get<Detail>(`proposals/${encodeURIComponent(id)}`);
export const getEdges = async () => (await get<Answer<"standing">>("standing", { limit: 1 })).edges;
export const getCloses = async () => (await get<Answer<"ticks">>("ticks", { limit: 150 })).ticks;

export function getPerson(id: string): Promise<Person> {
  return get(`identities/${encodeURIComponent(id)}`, { limit: 1 });
}

export async function getPeople(): Promise<Person[]> {
  return (await getPages<Answer<"identities">>("identities", {})).flatMap((page) => page.identities);
}

/** Newest first. */
export function getEvents({ before, ...query }: Query) {
  return get<Answer<"events">>("events", { ...query, order: "desc", after: before });
}

const enactments = new Map<number, Enactment>();
let enactmentsRead = 0;

/** All of them, oldest first. History only grows, so each is fetched once. */
export async function getEnactments(): Promise<Enactment[]> {
  for (const page of await getPages<Answer<"enactments">>("registry/history", {
    after: enactmentsRead,
    limit: 1000,
  })) {
    for (const { tick, version, proposalId, title } of page.enactments)
      enactments.set(version, { tick, version, proposalId, title });
    enactmentsRead = page.next;
  }
  return [...enactments.values()];
}
