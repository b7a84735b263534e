// A view's tabs, of which a parameter in the address names the open one.

import { on } from "../core/events.js";
import { lifetimes } from "../core/lifetimes.js";
import { debounced, poll } from "../core/pacing.js";
import { href, route } from "../core/route.js";
import { fill, h } from "./dom.js";

const RECOUNT_MS = 10_000;
const RECOUNT_PAUSE_MS = 400;

/** `labels` maps each tab's name to its label. The first is open unless the address names another. */
export function openTab(parameter, labels) {
  const named = route.params[parameter];
  return Object.hasOwn(labels, named) ? named : Object.keys(labels)[0];
}

/** `keeps` names the parameters that carry over from tab to tab. */
export function tabBar(title, parameter, labels, { beside, keeps = [] } = {}) {
  const open = openTab(parameter, labels);
  function link([tab, label]) {
    const address = () =>
      href(route.view, { [parameter]: tab, ...Object.fromEntries(keeps.map((name) => [name, route.params[name]])) });
    const onclick = ({ currentTarget }) => (currentTarget.href = address());
    const attributes = { href: address(), onclick, "aria-current": tab === open && "page" };
    return h("a", attributes, label, h("span.tab-count", { "data-tab": tab }));
  }
  return h("div.tab-bar", null, h("nav.tabs", { "aria-label": title }, Object.entries(labels).map(link)), beside);
}

/** Keeps a count beside the tabs that `counters` has a function for, and returns a way to count again. */
export function countTabs(bar, counters, signal) {
  const nextCount = lifetimes(signal);
  async function recount() {
    const turn = nextCount();
    // The view reports an outage.
    await Promise.allSettled(Object.entries(counters).map(async ([tab, counter]) => {
      const number = await counter();
      if (!turn.aborted) fill(bar.querySelector(`[data-tab="${tab}"]`), number !== "0" && number);
    }));
  }
  recount();
  on("written", debounced(recount, RECOUNT_PAUSE_MS, signal), signal);
  poll(recount, RECOUNT_MS, signal);
  return recount;
}
