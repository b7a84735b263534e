// The picture with its controls, and the current entity's facts as a list that the keyboard can walk.

import { ask } from "../core/api.js";
import { on } from "../core/events.js";
import { lifetimes } from "../core/lifetimes.js";
import { remember } from "../core/route.js";
import { heldAt } from "../core/time.js";
import { listOfFacts } from "../facts/list.js";
import { openFact } from "../facts/panel.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { storedName } from "../ui/stored-text.js";
import { toastProblem } from "../ui/toast.js";
import { dateControl } from "./date-control.js";
import { Picture } from "./picture.js";
import { waysIn } from "./ways-in.js";

const FACTS_PER_CLICK = 25;
const ZOOM_STEP = 1.3;
const LEGEND = { approved: "Approved", unapproved: "Unapproved", conflict: "In conflict", ended: "Ended" };

export class Explorer {
  #nextClick;
  #nextList;
  #picture;
  #current;
  #cursors = new Map(); // By entity: where its facts go on, or null once all are drawn.
  #date = dateControl(() => this.#showDay());
  #canvas = h("div.canvas", { role: "img", "aria-label": "The graph. Its facts are listed below." });
  #heading = h("h2", { tabindex: -1 });
  #more = h("div");
  #list = h("div");

  constructor(region, signal) {
    this.#nextClick = lifetimes(signal);
    this.#nextList = lifetimes(signal);
    const viewport = h("div.viewport", null, this.#canvas, this.#tools(), legend());
    const stage = h("div.stage", null, viewport, this.#date.element);
    const facts = h("section.entity-facts", null, h("header", null, this.#heading, this.#more), this.#list);
    fill(region, h("div.explorer", null, waysIn((entity) => this.#follow(entity, true)), stage, facts));
    this.#picture = new Picture(this.#canvas, { onEntity: (entity) => this.#follow(entity), onFact: openFact }, signal);
    on("fact-changed", (fact) => this.#picture.update(fact), signal);
    on("fact-deleted", (fact) => this.#picture.remove(fact), signal);
    const recount = () => this.#date.describe(this.#picture.facts);
    for (const event of ["fact-changed", "fact-deleted"]) on(event, recount, signal);
  }

  /** Draws the entity's next facts. `afresh` begins a new picture with them. */
  async expand(entity, afresh = false) {
    const click = this.#nextClick();
    const cursor = afresh ? undefined : this.#cursors.get(entity.uuid);
    const page = cursor === null
      ? { edges: [], next_cursor: null }
      : await ask("expand", { seed_uuids: [entity.uuid], limit: FACTS_PER_CLICK, cursor });
    if (click.aborted) return;
    if (afresh) {
      this.#picture.clear();
      this.#cursors.clear();
      remember({ entity: entity.uuid });
    }
    this.#cursors.set(entity.uuid, page.next_cursor);
    this.#current = entity;
    this.#picture.grow(entity, page.edges);
    const fromList = this.#heading.closest("section").contains(document.activeElement);
    fill(this.#heading, storedName(entity.name));
    fill(this.#more, page.next_cursor && button("Draw more of its facts", () => this.expand(entity)));
    this.#showDay();
    if (fromList) this.#heading.focus({ preventScroll: true });
  }

  #follow(entity, afresh) {
    this.expand(entity, afresh).catch(toastProblem);
  }

  #showDay() {
    const moment = this.#date.moment();
    const { facts } = this.#picture;
    this.#picture.showMoment(moment);
    this.#date.describe(facts);
    const isCurrent = (entity) => entity.uuid === this.#current.uuid;
    const touching = facts.filter((fact) => isCurrent(fact.source_entity) || isCurrent(fact.target_entity));
    fill(this.#list, listOfFacts(touching.sort((one, other) => other.approved - one.approved), {
      belongs: (fact) => !moment || heldAt(fact, moment),
      empty: h("p.muted", null, "None of its facts in the picture held on that day."),
      onEntity: (entity) => this.#follow(entity),
      signal: this.#nextList(),
    }));
  }

  #tools() {
    return h(
      "div.picture-tools",
      null,
      iconButton("add", "Zoom in", () => this.#picture.zoom(ZOOM_STEP)),
      iconButton("minus", "Zoom out", () => this.#picture.zoom(1 / ZOOM_STEP)),
      iconButton("fit", "Fit the picture", () => this.#picture.fit()),
    );
  }
}

function legend() {
  return h("div.legend", null, Object.entries(LEGEND).map(([kind, label]) => h(`span.${kind}`, null, label)));
}
