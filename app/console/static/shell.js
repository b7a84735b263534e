// The frame of an open group: the sidebar, one view, and the open fact beside it.

import { on } from "./core/events.js";
import { lifetimes } from "./core/lifetimes.js";
import { remember, route } from "./core/route.js";
import { can } from "./core/session.js";
import { factPanel } from "./facts/panel.js";
import { sidebar } from "./sidebar.js";
import { fill, focusStart, h } from "./ui/dom.js";
import { emptyState } from "./ui/states.js";
import { dismissToast } from "./ui/toast.js";
import { addView } from "./views/add.js";
import { graphView } from "./views/graph.js";
import { jobsView } from "./views/jobs.js";
import { reviewView } from "./views/review.js";
import { rulesView } from "./views/rules.js";
import { searchView } from "./views/search.js";

// Any one of a view's scopes will do.
const VIEWS = [
  { name: "review", title: "Review", keys: "1", scopes: ["read"], draw: reviewView },
  { name: "rules", title: "Rules", keys: "2", scopes: ["read"], draw: rulesView },
  { name: "search", title: "Search", keys: "3 /", scopes: ["read"], draw: searchView },
  { name: "graph", title: "Graph", keys: "4", scopes: ["read"], draw: graphView },
  { name: "add", title: "Add", keys: "5", scopes: ["write"], draw: addView },
  { name: "jobs", title: "Jobs", keys: "6", scopes: ["read", "write"], draw: jobsView },
];

function nothingToShow() {
  const advice = "To review memory, sign in with a key that has the read and approve scopes.";
  return emptyState("alert", "This key can neither read nor write", advice);
}

export function createShell(signal) {
  const views = VIEWS.filter((view) => view.scopes.some(can));
  const main = h("main");
  const nextView = lifetimes(signal);

  function showView() {
    const viewSignal = nextView();
    const view = views.find(({ name }) => name === route.view) ?? views[0];
    if (!view) return fill(main, nothingToShow());
    remember(route.params, view.name);
    document.title = `${view.title} · ${route.group} · Memory console`;
    fill(main, view.draw(viewSignal));
    main.scrollTop = 0;
  }

  showView();
  signal.addEventListener("abort", dismissToast);
  on("route", (changed) => {
    if (changed.view) showView();
    if (changed.view || !changed.fact) focusStart(main);
  }, signal);
  return h("div.shell", null, sidebar(views, signal), main, can("read") && factPanel(signal));
}
