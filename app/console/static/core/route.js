// The address: #/group/view?parameters. A fragment is never sent to a server.

import { emit } from "./events.js";

function parse() {
  const [, group = "", view = "", query] = location.hash.match(/^#\/([\w-]+)\/?(\w*)\??(.*)$/) ?? [];
  const { fact = "", ...params } = Object.fromEntries(new URLSearchParams(query));
  return { group, view, params, fact };
}

export const route = parse();

export function href(view, params = {}, group = route.group) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/${group}/${view}${query.size ? `?${query}` : ""}`;
}

function follow() {
  const next = parse();
  const changed = {
    group: next.group !== route.group,
    view: href(next.view, next.params) !== href(route.view, route.params),
    fact: next.fact !== route.fact,
  };
  Object.assign(route, next);
  emit("route", changed);
}

export function go(address, { replace = false, state = null } = {}) {
  history[replace ? "replaceState" : "pushState"](state, "", address);
  follow();
}

/** Notes a view's own state in the address, without drawing the view again. */
export function remember(params, view = route.view) {
  history.replaceState(null, "", href(view, { ...params, fact: route.fact }));
  Object.assign(route, parse());
}

/**
 * Opens a fact beside the view, or with "" closes it. Back closes it too, so the first fact adds an entry to the
 * history. Later ones use that entry again, and Back never has to pass through every fact that was read.
 */
export function showFact(uuid) {
  const replace = Boolean(route.fact || !uuid || history.state?.forFacts);
  const state = replace ? history.state : { forFacts: true };
  go(href(route.view, { ...route.params, fact: uuid }), { replace, state });
}

addEventListener("hashchange", follow);
