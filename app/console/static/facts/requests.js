// Changes to facts that go ahead only if the facts are still as the person saw them.

import { change, etagOf, get, path } from "../core/api.js";
import { emit } from "../core/events.js";
import { Problem } from "../core/problems.js";
import { route } from "../core/route.js";
import { formatMinute } from "../core/time.js";
import { quoted } from "../core/words.js";
import { toast } from "../ui/toast.js";
import { ACTIONS } from "./history.js";

const DECIDED_ON = [
  "approved", "reviewed", "proposed", "valid_at", "invalid_at", "pinned", "applies_to", "conflict_uuids",
];
const STALE = new Set(["precondition_failed", "not_found"]);

// A reply can arrive after the person has moved to another group, so each request names the fact's own.
const read = (fact, suffix = "", query = {}) =>
  get(path`facts/${fact.uuid}` + suffix, query, { group: fact.group_id });

/** Tells the page of a change, unless it shows another group by now. */
export function publish(fact, event = "fact-changed") {
  if (fact.group_id === route.group) emit(event, fact);
}

/** Reads a fact again and shows it as it is. Resolves to null if it has been deleted. */
export async function reread(fact) {
  try {
    const latest = await read(fact);
    publish(latest);
    return latest;
  } catch (problem) {
    if (problem.code !== "not_found") throw problem;
    publish(fact, "fact-deleted");
    return null;
  }
}

/** A search or a job gives no ETag, so the fact is read again and compared with what was shown. */
async function tagOf(fact) {
  if (etagOf(fact)) return etagOf(fact);
  const latest = await read(fact);
  if (DECIDED_ON.every((name) => String(fact[name]) === String(latest[name]))) return etagOf(latest);
  throw new Problem("precondition_failed", fact.uuid);
}

async function whatHappenedTo(fact) {
  if (!(await reread(fact))) return `${quoted(fact.fact)} has been deleted`;
  const { items, next_cursor } = await read(fact, "/history", { limit: 1000 });
  const last = items.findLast(({ action }) => action !== "conflict_closed");
  const what = next_cursor ? "" : ` (${ACTIONS[last.action]}: ${last.agent_id}, ${formatMinute(last.at)})`;
  return `${quoted(fact.fact)} has changed since you saw it${what}`;
}

async function explained(problem, facts) {
  const changed = facts.length === 1 ? facts[0] : facts.find(({ uuid }) => problem.message.includes(uuid));
  const cause = changed ? await whatHappenedTo(changed) : "someone has changed or deleted one of these facts";
  emit("written");
  return new Problem("stale", `Nothing was done, because ${cause}.`);
}

/** Sends a change with `If-Match`. If it is refused as stale, the row is refreshed and the problem says why. */
export async function changeFacts(facts, method, target, { staleCodes = STALE, ...options } = {}) {
  try {
    const ifMatch = (await Promise.all(facts.map(tagOf))).join(",");
    return await change(method, target, { ...options, ifMatch, group: facts[0].group_id });
  } catch (problem) {
    throw staleCodes.has(problem.code) ? await explained(problem, facts) : problem;
  }
}

export const review = (facts, decision, reason) =>
  changeFacts(facts, "POST", "facts/review", {
    body: { uuids: facts.map(({ uuid }) => uuid), decision, reason },
    // A colleague who revokes and approves again leaves the ETag as it was, and the undo is then a conflict.
    staleCodes: decision === "undo" ? new Set([...STALE, "conflict"]) : STALE,
  }).then((reply) => reply.facts);

export const act = (fact, verb, body) => changeFacts([fact], "POST", path`facts/${fact.uuid}/${verb}`, { body });

export const patch = (fact, body) => changeFacts([fact], "PATCH", path`facts/${fact.uuid}`, { body });

/** Shows changed facts wherever they are on the page, and says what was done. */
export function announce(facts, message, { undo, event } = {}) {
  for (const fact of facts) publish(fact, event);
  const [{ group_id }] = facts;
  if (group_id === route.group) emit("decided", facts);
  toast(group_id === route.group ? message : `In ${group_id}: ${message}`, undo);
}

/** A decision also changes the twins and the rivals of its facts. This reads those among `shown` again. */
export function rereadRelatives(shown, decided) {
  const uuids = new Set(decided.map(({ uuid }) => uuid));
  const statements = new Set(decided.map(({ statement_uuid }) => statement_uuid));
  const isRelative = (fact) =>
    statements.has(fact.statement_uuid) ||
    [fact.outdated_by, fact.superseded_by, ...fact.conflicting_fact_uuids].some((uuid) => uuids.has(uuid));
  // A row that could not be read stays stale, and its next change is refused.
  for (const fact of shown) if (!uuids.has(fact.uuid) && isRelative(fact)) reread(fact).catch(() => {});
}
