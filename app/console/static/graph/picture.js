// Entities and facts on a Cytoscape canvas.

import { on } from "../core/events.js";
import { route } from "../core/route.js";
import { hasEnded, heldAt } from "../core/time.js";
import { relationWords, shorten } from "../core/words.js";
import cytoscape from "../vendor/cytoscape-3.35.1.min.js";
import { pictureStyle } from "./style.js";

const LABEL_CHARACTERS = 26;
const MARGIN = 24;
const LARGEST_FITTED_ZOOM = 1.15;
// About the room that an entity needs for its name and the labels of its lines, in square pixels.
const AREA_PER_ENTITY = 16_000;
const FIRST_DISTANCE = 140;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const LAYOUT = {
  name: "cose",
  animate: false,
  fit: false,
  nodeDimensionsIncludeLabels: true,
  idealEdgeLength: () => 70,
  nodeRepulsion: () => 40_000,
  numIter: 500,
};

export class Picture {
  #cy;
  #size;
  #moment = null;

  constructor(container, { onEntity, onFact }, signal) {
    const cy = cytoscape({ container, style: pictureStyle(), minZoom: 0.15, maxZoom: 2.5, autounselectify: true });
    this.#cy = cy;
    cy.on("tap", "node", ({ target }) => onEntity(target.data("entity")));
    cy.on("tap", "edge", ({ target }) => onFact(target.id()));
    cy.on("mouseover mouseout", "*", ({ type }) => container.classList.toggle("pointing", type === "mouseover"));
    this.#size = { width: cy.width(), height: cy.height() };
    cy.on("resize", () => this.#keepView());
    on("theme", () => cy.style(pictureStyle()), signal);
    on("route", () => this.#restyle(), signal);
    signal.addEventListener("abort", () => cy.destroy());
  }

  get facts() {
    return this.#cy.edges().map((edge) => edge.data("fact"));
  }

  /** Adds an entity's facts. New entities start around it, so that the rest of the picture keeps its shape. */
  grow(entity, facts) {
    const cy = this.#cy;
    const before = cy.nodes().length;
    const centre = this.#node(entity, { x: cy.nodes().boundingBox().x2 + FIRST_DISTANCE, y: 0 });
    for (const fact of facts.filter(({ uuid }) => cy.$id(uuid).empty())) {
      const ends = [fact.source_entity, fact.target_entity];
      const [source, target] = ends.map((end) => this.#node(end, this.#near(centre)).id());
      const label = shorten(relationWords(fact.relation), LABEL_CHARACTERS);
      cy.add({ group: "edges", data: { id: fact.uuid, source, target, label, fact } });
    }
    cy.nodes().removeClass("current");
    centre.addClass("expanded current");
    this.#restyle();
    if (cy.nodes().length === before) return;
    cy.elements().layout(LAYOUT).run();
    this.fit();
  }

  update(fact) {
    this.#cy.$id(fact.uuid).data("fact", fact);
    this.#restyle();
  }

  /** Removes a fact or an entity, and the entities that are left without a line. */
  remove({ uuid }) {
    this.#cy.$id(uuid).remove();
    this.#cy.nodes("[[degree = 0]]").remove();
  }

  has(entity) {
    return this.#cy.$id(entity.uuid).nonempty();
  }

  clear() {
    this.#cy.elements().remove();
  }

  /** Shows only what held at the moment, or with null everything. Nothing moves, so changes stand out. */
  showMoment(moment) {
    this.#moment = moment;
    this.#restyle();
  }

  fit() {
    const cy = this.#cy;
    this.#spread();
    cy.fit(undefined, MARGIN);
    if (cy.zoom() > LARGEST_FITTED_ZOOM) cy.zoom(LARGEST_FITTED_ZOOM).center();
  }

  zoom(factor) {
    const cy = this.#cy;
    cy.zoom({ level: cy.zoom() * factor, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
  }

  /** Opening a fact narrows the canvas. The zoom and the middle stay, unless that would hide the fact's line. */
  #keepView() {
    const cy = this.#cy;
    const [width, height] = [cy.width(), cy.height()];
    cy.panBy({ x: (width - this.#size.width) / 2, y: (height - this.#size.height) / 2 });
    this.#size = { width, height };
    const open = cy.edges(".open:visible");
    const x = open.nonempty() ? open.renderedMidpoint().x : width / 2;
    if (x < MARGIN || x > width - MARGIN) cy.center(open);
  }

  /** Stretches the layout to the canvas's shape. A tall one on a wide canvas would shrink its labels. */
  #spread() {
    const cy = this.#cy;
    const nodes = cy.nodes();
    if (nodes.length < 4 || !cy.width() || !cy.height()) return;
    const scale = Math.sqrt((nodes.length * AREA_PER_ENTITY) / (cy.width() * cy.height()));
    const { x1, y1, w, h } = nodes.boundingBox({ includeLabels: false });
    nodes.positions((node) => ({
      x: ((node.position("x") - x1) / w) * cy.width() * scale,
      y: ((node.position("y") - y1) / h) * cy.height() * scale,
    }));
  }

  #node(entity, position) {
    const found = this.#cy.$id(entity.uuid);
    const data = { id: entity.uuid, label: shorten(entity.name, LABEL_CHARACTERS), entity };
    return found.nonempty() ? found : this.#cy.add({ group: "nodes", data, position });
  }

  #near(node) {
    const angle = this.#cy.nodes().length * GOLDEN_ANGLE;
    const { x, y } = node.position();
    return { x: x + FIRST_DISTANCE * Math.cos(angle), y: y + FIRST_DISTANCE * Math.sin(angle) };
  }

  #restyle() {
    const moment = this.#moment;
    this.#cy.batch(() => {
      for (const edge of this.#cy.edges()) {
        const fact = edge.data("fact");
        edge.toggleClass("approved", fact.approved);
        edge.toggleClass("conflict", fact.conflict_uuids.length > 0);
        edge.toggleClass("ended", !moment && hasEnded(fact));
        edge.toggleClass("absent", Boolean(moment) && !heldAt(fact, moment));
        edge.toggleClass("open", fact.uuid === route.fact);
      }
      for (const node of this.#cy.nodes()) node.toggleClass("absent", node.connectedEdges().not(".absent").empty());
    });
  }
}
