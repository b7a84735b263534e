// The key, and what it allows. It is kept for this tab only.

import { emit } from "./events.js";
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

export const can = (scope) => session.credential?.scopes.includes(scope) ?? false;

export const covers = (group) => ["*", group].some((name) => session.credential.groups.includes(name));

export function canAssert(source) {
  if (!can("write")) return false;
  return can("approve") || SOURCES.indexOf(source) <= SOURCES.indexOf(session.credential.max_source);
}

/** Whether the key may end or delete the fact. A revoked rule ranks as an observation. */
export function canRemove(fact) {
  if (fact.approved) return canAssert("approved_rule");
  return canAssert(fact.source === "approved_rule" ? "observation" : fact.source);
}
