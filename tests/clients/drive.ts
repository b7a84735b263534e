// Stores, searches, pages and opens evidence through the generated client, and prints what it saw.
import { createMemoryClient, type Expansion, type Problem, type TagMode } from "memory-sidecar-client";

declare const process: { argv: string[] };
const [url, key, group] = process.argv.slice(2);
const memory = createMemoryClient({ url, key, group });

function reply<T>({ data, error }: { data?: T; error?: Problem }): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

const facts = ["Oslo", "Lima", "Kyiv"].map((city) => ({
  content: `Acme has an office in ${city}.`,
  subject: "Acme",
  relation: "HAS_OFFICE_IN",
  object: city,
}));
const job = reply(
  await memory.POST("/v1/episodes", {
    params: { query: { wait: true } },
    body: { content: facts.map((fact) => fact.content).join(" "), external_facts: facts, tags: ["offices"] },
  }),
);

const tag_mode: TagMode = "any";
const [best] = reply(
  await memory.POST("/v1/facts/search", { body: { query: "Lima", tags: ["offices"], tag_mode } }),
).facts;

const { matches } = reply(await memory.POST("/v1/search", { body: { queries: ["Acme"] } })).results[0];
const seeds = matches.filter((match) => match.kind === "entity" && match.name === "Acme");

const pages: string[][] = [];
let cursor: string | null = null;
do {
  const page: Expansion = reply(
    await memory.POST("/v1/expand", { body: { seed_uuids: seeds.map((seed) => seed.uuid), limit: 2, cursor } }),
  );
  pages.push(page.edges.map((edge) => edge.target_entity.name));
  cursor = page.next_cursor;
} while (cursor);

const { evidence } = reply(await memory.POST("/v1/evidence", { body: { edge_uuids: [best.uuid] } }));
const { error } = await memory.GET("/v1/facts/{uuid}", { params: { path: { uuid: "unknown" } } });

// These fail the type check if the types ever become too loose to catch the mistakes.
export function mistakes() {
  // @ts-expect-error: there is no such source.
  void memory.POST("/v1/episodes", { body: { content: "", source: "rumour" } });
  // @ts-expect-error: the seeds are missing.
  void memory.POST("/v1/expand", { body: { depth: 1 } });
  // @ts-expect-error: only an entity has a name.
  return matches[0].name;
}

const seen = { status: job.status, best: best.fact, pages, excerpt: evidence[0].episodes[0].excerpt };
console.log(JSON.stringify({ ...seen, error: [error?.status, error?.code] }));
