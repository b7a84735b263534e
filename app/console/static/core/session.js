// The key, and what it allows. It is kept for this tab only.

import { emit } from "./events.js";
import { route } from "./route.js";
import { SOURCE_NAMES } from "./words.js";

const STORED_KEY = "memory-console-key";
const SOURCES = Object.keys(SOURCE_NAMES);

export const session = { key: sessionStorage.getItem(STORED_KEY), credential: null };

export function beginSession(key, credential) {
  sessionStorage.setItem(STORED_KEY, key);
  Object.assign(session, { key, credential });
  emit("session");
}

export function endSession(problem) {
  sessionStorage.removeItem(STORED_KEY);
  Object.assign(session, { key: null, credential: null });
  emit("session", problem);
}

export const isPrefix = (entry) => entry.endsWith("*");

const names = (entries, group) =>
  entries.some((entry) => (isPrefix(entry) ? group.startsWith(entry.slice(0, -1)) : entry === group));

/** Returns the ids and prefixes of the groups that the key may open. */
export const groupsOf = ({ groups, read_groups }) => [...groups, ...read_groups];

export const covers = (group) => names(groupsOf(session.credential), group);

/** Returns the key's scopes in the open group. In one of its `read_groups`, it can only read. */
export function scopesHere() {
  const { groups = [], scopes = [] } = session.credential ?? {};
  return names(groups, route.group) ? scopes : scopes.filter((scope) => scope === "read");
}

export const can = (scope) => scopesHere().includes(scope);

export function canAssert(source) {
  if (!can("write")) return false;
  return can("approve") || SOURCES.indexOf(source) <= SOURCES.indexOf(session.credential.max_source);
}

/** Whether the key may end or delete the fact. A revoked rule ranks as an observation. */
export function canRemove(fact) {
  if (fact.approved) return canAssert("approved_rule");
  return canAssert(fact.source === "approved_rule" ? "observation" : fact.source);
}
