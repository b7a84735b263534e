// The graph as a picture. It opens on the entity in the address, or else on the best connected one.

import { get, path } from "../core/api.js";
import { lifetimes } from "../core/lifetimes.js";
import { remember, route } from "../core/route.js";
import { ranking } from "../graph/ways-in.js";
import { pageHeader } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { toast } from "../ui/toast.js";
import { addLink } from "./add.js";

async function firstEntity() {
  const { entity, day } = route.params;
  try {
    if (entity) return await get(path`entities/${entity}`);
  } catch (problem) {
    if (problem.code !== "not_found") throw problem;
    toast("That entity has been deleted or merged, so the graph begins elsewhere.");
    remember({ day });
  }
  return (await ranking("relation_count", 1))[0];
}

function nothingToDraw() {
  return emptyState("graph", "Nothing to draw yet", "Entities appear here once the group holds a fact.", addLink());
}

async function explore(region, nextPicture) {
  const signal = nextPicture();
  const again = () => explore(region, nextPicture);
  fill(region, loadingState());
  try {
    // Cytoscape is most of the console's weight, so only this view loads it.
    const [{ Explorer }, entity] = await Promise.all([import("../graph/explorer.js"), firstEntity()]);
    if (signal.aborted) return;
    if (entity) await new Explorer(region, again, signal).expand(entity);
    else fill(region, nothingToDraw());
  } catch (problem) {
    fill(region, errorState(problem, again));
  }
}

export function graphView(signal) {
  const region = h("div");
  explore(region, lifetimes(signal));
  const lead = "Click an entity to draw its facts, and a line to see its evidence.";
  return h("div.page.wide", null, pageHeader("Graph", lead), region);
}
