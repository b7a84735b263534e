// The group, the views with what awaits in each, and who is signed in.

import { get } from "./core/api.js";
import { on } from "./core/events.js";
import { lifetimes } from "./core/lifetimes.js";
import { debounced, poll } from "./core/pacing.js";
import { go, href, route } from "./core/route.js";
import { can, endSession, scopesHere, session } from "./core/session.js";
import { count, totalOf } from "./core/words.js";
import { countConflicts } from "./review/conflicts.js";
import { brand } from "./ui/brand.js";
import { badge, iconButton } from "./ui/controls.js";
import { fill, h } from "./ui/dom.js";
import { icon } from "./ui/icons.js";
import { showShortcuts } from "./ui/shortcut-guide.js";
import { storedName } from "./ui/stored-text.js";
import { swapTheme } from "./ui/theme.js";

const REFRESH_MS = 10_000;
const REFRESH_PAUSE_MS = 400;
const WAITING_PROPOSALS = { proposed: true, reviewed: false, status: ["current", "future"] };

const conflictsBadge = (number) => number !== "0" && badge("warning", `${number} conflict${number === "1" ? "" : "s"}`);

function jobsBadge({ failed_jobs, pending_jobs }) {
  if (failed_jobs) return badge("danger", `${failed_jobs} failed`);
  return pending_jobs > 0 && badge("neutral", `${pending_jobs} pending`);
}

function watchCounts(slots, signal) {
  const nextRead = lifetimes();
  async function read() {
    const turn = nextRead();
    const reads = [get("group"), countConflicts(), get("facts/counts", WAITING_PROPOSALS)];
    const [group, conflicts, proposals] = await Promise.all(reads);
    if (turn.aborted) return;
    const entities = h("span", null, count(group.entity_count, "entity", "entities"));
    fill(slots.size, `${count(group.fact_count, "fact")}, `, entities);
    fill(slots.review, conflictsBadge(conflicts));
    fill(slots.rules, proposals.total > 0 && badge("accent", `${totalOf(proposals)} proposed`));
    fill(slots.jobs, jobsBadge(group));
  }
  const refresh = () => read().catch(() => {}); // The view reports an outage.
  refresh();
  on("written", debounced(refresh, REFRESH_PAUSE_MS, signal), signal);
  poll(read, REFRESH_MS, signal);
}

function viewLinks(views, slots, signal) {
  const link = ({ name, title, keys }) => {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(href(name, name === route.view ? route.params : {}));
    };
    return h("a", { href: href(name), onclick, "aria-keyshortcuts": keys }, icon(name), title, slots[name]);
  };
  const links = views.map(link);
  function mark() {
    for (const [index, { name }] of views.entries()) links[index].ariaCurrent = name === route.view ? "page" : null;
  }
  mark();
  on("route", mark, signal);
  return h("nav.views", { "aria-label": "Views" }, links);
}

function account() {
  const { agent_id } = session.credential;
  return h(
    "div.account",
    null,
    h("div.who", null, h("strong", null, storedName(agent_id)), h("small", null, scopesHere().join(", "))),
    h(
      "div.tools",
      null,
      iconButton("keyboard", "Keyboard shortcuts", showShortcuts),
      iconButton("theme", "Swap light and dark", swapTheme),
      iconButton("leave", "Sign out", () => endSession()),
    ),
  );
}

export function sidebar(views, signal) {
  const slots = { size: h("small"), review: h("span.tally"), rules: h("span.tally"), jobs: h("span.tally") };
  if (can("read")) watchCounts(slots, signal);
  const group = h("span", null, h("strong", null, route.group), slots.size);
  return h(
    "header.sidebar",
    null,
    brand(),
    h("a.group-switch", { href: "#/", title: "Switch group" }, group, icon("switch")),
    viewLinks(views, slots, signal),
    account(),
  );
}
