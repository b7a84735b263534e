// The graph as a picture. It opens on the entity in the address, or else on the best connected one.

import { get, path } from "../core/api.js";
import { route } from "../core/route.js";
import { ranking } from "../graph/ways-in.js";
import { pageHeader } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, errorState, loadingState } from "../ui/states.js";
import { addLink } from "./add.js";

async function firstEntity() {
  const { entity } = route.params;
  return entity ? get(path`entities/${entity}`) : (await ranking("relation_count", 1))[0];
}

function nothingToDraw() {
  return emptyState("graph", "Nothing to draw yet", "Entities appear here once the group holds a fact.", addLink());
}

async function explore(region, signal) {
  fill(region, loadingState());
  try {
    // Cytoscape is most of the console's weight, so only this view loads it.
    const [{ Explorer }, entity] = await Promise.all([import("../graph/explorer.js"), firstEntity()]);
    if (signal.aborted) return;
    if (entity) await new Explorer(region, signal).expand(entity);
    else fill(region, nothingToDraw());
  } catch (problem) {
    fill(region, errorState(problem, () => explore(region, signal)));
  }
}

export function graphView(signal) {
  const region = h("div");
  explore(region, signal);
  const lead = "Click an entity to draw its facts, and a line to see its evidence.";
  return h("div.page.wide", null, pageHeader("Graph", lead), region);
}
