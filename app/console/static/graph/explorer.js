// The picture with its controls, and the current entity's facts as a list that the keyboard can walk.

import { ask, get, path } from "../core/api.js";
import { on } from "../core/events.js";
import { lifetimes } from "../core/lifetimes.js";
import { remember, route } from "../core/route.js";
import { heldAt } from "../core/time.js";
import { factCard } from "../facts/card.js";
import { listOfFacts } from "../facts/list.js";
import { openFact } from "../facts/panel.js";
import { rereadRelatives } from "../facts/requests.js";
import { button, iconButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { storedName } from "../ui/stored-text.js";
import { toast, toastProblem } from "../ui/toast.js";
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
  #onEmptied;
  #cursors = new Map(); // By entity: where its facts go on, or null once all are drawn.
  #date = dateControl(route.params.day, () => this.#showDay());
  #waysIn = waysIn((entity) => this.#follow(entity, true));
  #canvas = h("div.canvas", { role: "img", "aria-label": "The graph. Its facts are listed below." });
  #heading = h("h2", { tabindex: -1 });
  #more = h("div");
  #list = h("div");

  /** `onEmptied` is called when deletions have left nothing in the picture. */
  constructor(region, onEmptied, signal) {
    this.#onEmptied = onEmptied;
    this.#nextClick = lifetimes(signal);
    this.#nextList = lifetimes(signal);
    const viewport = h("div.viewport", null, this.#canvas, this.#tools(), legend());
    const stage = h("div.stage", null, viewport, this.#date.element);
    const facts = h("section.entity-facts", null, h("header", null, this.#heading, this.#more), this.#list);
    fill(region, h("div.explorer", null, this.#waysIn.element, stage, facts));
    this.#picture = new Picture(this.#canvas, { onEntity: (entity) => this.#follow(entity), onFact: openFact }, signal);
    on("fact-changed", (fact) => this.#picture.update(fact), signal);
    on("fact-deleted", (fact) => this.#forget(fact), signal);
    on("decided", (decided) => rereadRelatives(this.#picture.facts, decided), signal);
    const recount = () => this.#date.describe(this.#picture.facts);
    for (const event of ["fact-changed", "fact-deleted"]) on(event, recount, signal);
  }

  /** Draws the entity's next facts. `afresh` begins a new picture with them. */
  async expand(entity, afresh = false) {
    const click = this.#nextClick();
    const cursor = afresh ? undefined : this.#cursors.get(entity.uuid);
    const page = await nextFacts(entity, cursor);
    if (click.aborted) return;
    if (!page) {
      toast(`“${entity.name}” has been deleted or merged.`);
      this.#forget(entity);
      return this.#current && this.#picture.has(this.#current) && this.#showDay();
    }
    if (afresh) {
      this.#picture.clear();
      this.#cursors.clear();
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

  /** Takes a deleted fact or entity out of the picture, and moves on if the current entity went with it. */
  #forget(record) {
    this.#picture.remove(record);
    this.#waysIn.refresh();
    if (this.#current && this.#picture.has(this.#current)) return;
    const [remaining] = this.#picture.facts;
    if (remaining) this.#follow(remaining.source_entity);
    else this.#onEmptied();
  }

  #showDay() {
    remember({ entity: this.#current.uuid, day: this.#date.day() });
    const moment = this.#date.moment();
    const { facts } = this.#picture;
    this.#picture.showMoment(moment);
    this.#date.describe(facts);
    const isCurrent = (entity) => entity.uuid === this.#current.uuid;
    const touching = facts.filter((fact) => isCurrent(fact.source_entity) || isCurrent(fact.target_entity));
    fill(this.#list, listOfFacts(touching.sort((one, other) => other.approved - one.approved), {
      belongs: (fact) => !moment || heldAt(fact, moment),
      empty: h("p.muted", null, "None of its facts in the picture held on that day."),
      row: (fact) => factCard(fact, { onEntity: (entity) => this.#follow(entity) }),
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

/** Resolves to null if the entity no longer exists. A null cursor means that all its facts are drawn. */
async function nextFacts({ uuid }, cursor) {
  try {
    const request = { seed_uuids: [uuid], limit: FACTS_PER_CLICK, cursor };
    const page = cursor === null ? { edges: [], next_cursor: null } : await ask("expand", request);
    if (!page.edges.length) await get(path`entities/${uuid}`);
    return page;
  } catch (problem) {
    if (problem.code === "not_found") return null;
    throw problem;
  }
}

function legend() {
  return h("div.legend", null, Object.entries(LEGEND).map(([kind, label]) => h(`span.${kind}`, null, label)));
}
