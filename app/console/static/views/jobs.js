// The group's jobs, kept current while the view is open.

import { get, path } from "../core/api.js";
import { lifetimes } from "../core/lifetimes.js";
import { poll } from "../core/pacing.js";
import { can } from "../core/session.js";
import { button, pageHeader } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { removeItem, replaceItem } from "../ui/items.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { countTabs, openTab, tabBar } from "../ui/tabs.js";
import { jobRow, STATUS_NAMES } from "./job-row.js";

const TABS = { all: "All", ...STATUS_NAMES };
const PAGE_SIZE = 20;
const MOST_SHOWN = 1000;
const REFRESH_MS = 2500;

function noJobs(tab) {
  if (tab !== "all") return emptyState("check", `No ${tab} jobs`, "This list updates by itself.");
  return emptyState("jobs", "No jobs yet", "Each text that is added becomes a job, which turns it into facts.");
}

async function contentOf(job) {
  if (!can("read") || !job.episode_uuid) return null;
  const episode = await get(path`episodes/${job.episode_uuid}`).catch(() => null); // It may have been deleted.
  return episode?.content;
}

/** Draws only the rows that changed, so that a refresh leaves the focus where it is. */
function jobRows(refresh) {
  const element = h("div.rows");
  const shown = new Map();

  function place(job, content, index) {
    const state = `${job.status} ${job.attempts} ${job.edges.length}`;
    const before = shown.get(job.uuid);
    const unchanged = before?.state === state;
    const row = unchanged ? before.row : jobRow(job, { content, onChange: refresh, onDelete: refresh });
    if (before && !unchanged) replaceItem(before.row, row);
    shown.set(job.uuid, { state, row, content });
    if (element.children[index] === row) return;
    const focused = document.activeElement;
    element.insertBefore(row, element.children[index] ?? null);
    if (row.contains(focused)) focused.focus();
  }

  function show(jobs, contents) {
    const listed = new Set(jobs.map((job) => job.uuid));
    for (const [uuid, { row }] of shown) {
      if (!listed.has(uuid) && shown.delete(uuid)) removeItem(row);
    }
    jobs.forEach((job, index) => place(job, contents[index], index));
  }

  const contentOnce = (job) => (shown.has(job.uuid) ? shown.get(job.uuid).content : contentOf(job));
  const contents = (jobs) => Promise.all(jobs.map(contentOnce));
  return { element, contents, show };
}

function jobList(tab, signal) {
  const rows = jobRows(() => {
    lastCounts = null; // A retry that fails again leaves the counts as they were.
    return refresh();
  });
  const footer = h("div.list-footer", null, loadingState());
  const empty = noJobs(tab);
  const more = button("Show more", () => {
    limit = Math.min(limit * 2, MOST_SHOWN);
    return refresh();
  });
  const status = tab === "all" ? null : tab;
  const nextRefresh = lifetimes();
  let limit = PAGE_SIZE;
  let lastCounts;

  async function refresh() {
    const turn = nextRefresh();
    try {
      const { items: jobs, next_cursor } = await get("jobs", { status, order: "newest", limit });
      const contents = await rows.contents(jobs);
      if (turn.aborted) return;
      rows.show(jobs, contents);
      const hasMore = limit < MOST_SHOWN && next_cursor;
      const ending = jobs.length ? hasMore && more : empty;
      if (footer.firstChild !== ending) fill(footer, ending);
    } catch (problem) {
      lastCounts = null;
      if (!footer.querySelector(".failure")) fill(footer, errorState(problem, refresh));
    }
  }

  // A job comes with all of its facts, so the list is fetched only while the group's counts move.
  async function refreshIfBusy() {
    const group = can("read") && (await get("group").catch(() => null));
    if (group && !group.pending_jobs && JSON.stringify(group) === lastCounts) return;
    lastCounts = JSON.stringify(group);
    await refresh();
  }

  refreshIfBusy().then(() => poll(refreshIfBusy, REFRESH_MS, signal));
  return h("div", null, rows.element, footer);
}

export function jobsView(signal) {
  const tabs = tabBar("Status", "status", TABS);
  if (can("read")) countTabs(tabs, { failed: async () => String((await get("group")).failed_jobs) }, signal);
  return h(
    "div.page",
    null,
    pageHeader("Jobs", "Text on its way to becoming facts. A failed job keeps its text until you retry or delete it."),
    tabs,
    jobList(openTab("status", TABS), signal),
  );
}
