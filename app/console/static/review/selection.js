// Selecting rows of a queue, and deciding on all of them at once.

import { etagOf } from "../core/api.js";
import { count } from "../core/words.js";
import { approve, dismiss, reject } from "../facts/decisions.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";

// Their ETags then fit in the 8 KB that proxies commonly allow a header.
const MOST_SELECTED = 400;

export class Selection {
  #chosen = new Map(); // By uuid: the ETag that the fact had when it was selected.
  #list;
  #onStale;
  #total = 0;
  #lastClicked;
  #all = h("input", { type: "checkbox", "aria-label": "Select all", onchange: () => this.#toggleAll() });
  #size = h("strong", { role: "status" });
  #more = h("span");
  #decisions;

  /** `onStale` is called when a decision was refused because some of the facts had changed. */
  constructor({ offersDismiss, onStale }) {
    this.#onStale = (problem) => problem.code === "stale" && onStale();
    const decide = (run) => () => run(this.#facts).catch((problem) => {
      this.#onStale(problem);
      throw problem;
    });
    this.#decisions = h(
      "div.bulk",
      { hidden: true, role: "group", "aria-label": "Selected facts" },
      this.#size,
      h(
        "div.actions",
        null,
        button("Approve", decide(approve), { look: "affirm", key: "a", symbol: "check" }),
        offersDismiss && button("Dismiss", decide(dismiss), { key: "s" }),
        button("Reject", () => reject(this.#facts, this.#onStale), { key: "n" }),
      ),
      this.#more,
    );
    this.controls = [h("label.pick", null, this.#all), this.#decisions];
  }

  get size() {
    return this.#chosen.size;
  }

  get #facts() {
    return this.#list.facts().filter((fact) => this.#has(fact));
  }

  /** A fact that has changed since it was selected is not what the person chose. */
  #has(fact) {
    return this.#chosen.has(fact.uuid) && this.#chosen.get(fact.uuid) === etagOf(fact);
  }

  follow(list, { keep }) {
    this.#list = list;
    if (!keep) this.#chosen.clear();
    this.#draw();
  }

  setTotal(total) {
    this.#total = total;
    this.#draw();
  }

  /** Forgets the facts that have left the list or changed. */
  prune() {
    this.#chosen = new Map(this.#facts.map((fact) => [fact.uuid, etagOf(fact)]));
    this.#draw();
  }

  checkbox(fact) {
    const attributes = { type: "checkbox", value: fact.uuid, "aria-label": "Select", "aria-keyshortcuts": "x" };
    return h("label.pick", null, h("input", { ...attributes, onclick: (event) => this.#toggle(event) }));
  }

  get #boxes() {
    return [...this.#list.element.querySelectorAll(".pick input")];
  }

  #toggle({ target, shiftKey }) {
    const uuids = this.#boxes.map((box) => box.value);
    const here = uuids.indexOf(target.value);
    const anchor = shiftKey && uuids.includes(this.#lastClicked) ? uuids.indexOf(this.#lastClicked) : here;
    this.#lastClicked = target.value;
    this.#set(uuids.slice(Math.min(here, anchor), Math.max(here, anchor) + 1), target.checked);
  }

  #toggleAll() {
    this.#set(this.#boxes.map((box) => box.value), this.#chosen.size < Math.min(this.#boxes.length, MOST_SELECTED));
  }

  async #selectBeyondThePage() {
    const list = this.#list;
    await list.showUpTo(MOST_SELECTED);
    if (list !== this.#list) return;
    this.#set(this.#boxes.map((box) => box.value), true);
    this.#all.focus({ preventScroll: true });
  }

  #set(uuids, selected) {
    const facts = new Map(this.#list.facts().map((fact) => [fact.uuid, fact]));
    for (const uuid of uuids) {
      if (!selected) this.#chosen.delete(uuid);
      else if (this.#chosen.size < MOST_SELECTED) this.#chosen.set(uuid, etagOf(facts.get(uuid)));
    }
    this.#draw();
  }

  #draw() {
    const boxes = this.#boxes;
    const { size } = this.#chosen;
    for (const box of boxes) box.checked = this.#chosen.has(box.value);
    this.#all.checked = size > 0 && size === boxes.length;
    this.#all.indeterminate = size > 0 && !this.#all.checked;
    this.#all.disabled = !boxes.length;
    this.#decisions.hidden = !size || !boxes.length;
    fill(this.#size, `${size} selected`);
    const label = this.#total > MOST_SELECTED ? `the newest ${MOST_SELECTED}` : `all ${count(this.#total, "fact")}`;
    const offer = this.#all.checked && this.#list.hasMore() && size < Math.min(this.#total, MOST_SELECTED);
    if (offer && this.#more.textContent === `Select ${label}`) return;
    fill(this.#more, offer && button(`Select ${label}`, () => this.#selectBeyondThePage(), { look: "quiet" }));
  }
}
