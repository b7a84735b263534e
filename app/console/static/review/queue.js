// A queue of facts, newest first, with its filters, its count and word of new arrivals.

import { get } from "../core/api.js";
import { on } from "../core/events.js";
import { lifetimes } from "../core/lifetimes.js";
import { debounced, poll, WATCH_MS } from "../core/pacing.js";
import { inFormWords } from "../core/problems.js";
import { route } from "../core/route.js";
import { can } from "../core/session.js";
import { hasEnded } from "../core/time.js";
import { count, totalOf } from "../core/words.js";
import { factActions } from "../facts/actions.js";
import { factCard } from "../facts/card.js";
import { factList } from "../facts/list.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { emptyState } from "../ui/states.js";
import { addLink } from "../views/add.js";
import { newerFact } from "./changes.js";
import { conflictList } from "./conflicts.js";
import { queueFilters } from "./filters.js";
import { Selection } from "./selection.js";

const PAGE_SIZE = 50;
const MOST_PER_PAGE = 1000;
const LEADING_PROPOSALS = 3;
const LEADING_CONFLICTS = 2;
const RECOUNT_PAUSE_MS = 400;

const QUEUES = {
  queue: {
    having: { approved: false, reviewed: false },
    empty: () => emptyState("review", "Nothing to review", "What your agents learn will appear here.", addLink()),
  },
  approved: {
    having: { approved: true },
    empty: () => emptyState("check", "Nothing is approved yet", "Approved facts and rules are listed here."),
  },
  aside: {
    having: { approved: false, reviewed: true },
    empty: () => emptyState("check", "Nothing is set aside", "Dismissed, rejected and revoked facts are listed here."),
  },
};

const leading = (title, content) => h("section.leading", { "aria-label": title }, h("h3", null, title), content);

export class Queue {
  #kind;
  #filters;
  #selection;
  #list;
  #nextDrawing;
  #nextCount;
  #drawing;
  #latestSeen; // When the newest fact that has been fetched came in.
  #isLoaded;
  #leading = h("div.stack");
  #rows = h("div");
  #total = h("span.total", { role: "status" });
  #arrivals = h("span.arrivals", { role: "status" });
  #recountSoon;

  constructor(kind, signal) {
    this.#kind = kind;
    this.#nextDrawing = lifetimes(signal);
    this.#nextCount = lifetimes(signal);
    this.#recountSoon = debounced(() => this.#recount(), RECOUNT_PAUSE_MS, signal);
    this.#filters = queueFilters({ offersEnded: kind !== "aside", onChange: () => this.#draw(), signal });
    if (can("approve") && kind !== "approved") {
      this.#selection = new Selection({ offersDismiss: kind === "queue", onStale: () => this.#draw(true) });
    }
    const { form, extras } = this.#filters;
    const bar = h("div.list-bar", null, this.#selection?.controls, this.#total, this.#arrivals, extras);
    this.element = h("div.queue", null, form, this.#leading, h("div.listed", null, bar, this.#rows));
    this.#draw();
    poll(() => this.#noticeArrivals(), WATCH_MS, signal);
    // The list that a decision was made in may have been drawn anew since, without a place for the fact.
    const isShown = ({ uuid }) => this.element.querySelector(`[data-fact="${CSS.escape(uuid)}"]`);
    on("undone", ([fact]) => fact.group_id === route.group && !isShown(fact) && this.#draw(), signal);
  }

  get #withEnded() {
    return this.#kind === "aside" || this.#filters.withEnded();
  }

  /** The queue keeps proposed rules apart, so that selecting all never approves one unread. */
  #having(proposed = false) {
    return { ...QUEUES[this.#kind].having, ...(this.#kind === "queue" && { proposed }) };
  }

  #conditions(having) {
    const status = this.#withEnded ? [] : ["current", "future"];
    return { ...this.#filters.conditions(), ...having, status, one_per_statement: true };
  }

  #factList(having, pageSize, { firstPageSize = pageSize, ...options }) {
    const [conditions, withEnded, signal] = [this.#conditions(having), this.#withEnded, this.#drawing];
    const fetchPage = async (cursor, limit = cursor ? pageSize : firstPageSize) => {
      const page = await get("facts", { ...conditions, order: "newest", limit, cursor }).catch((problem) => {
        throw inFormWords(problem, this.#filters.form);
      });
      if (!signal.aborted && page.items.length) this.#noteSeen(page.items[0]);
      return page;
    };
    const belongs = (fact) =>
      Object.entries(having).every(([name, value]) => fact[name] === value) && (withEnded || !hasEnded(fact));
    return factList({ fetchPage, belongs, signal, ...options });
  }

  #noteSeen({ created_at }) {
    if (this.#latestSeen && new Date(created_at) <= new Date(this.#latestSeen)) return;
    this.#latestSeen = created_at;
    fill(this.#arrivals);
  }

  /** `inPlace` keeps as many rows as were shown, and the selection of those that have not changed. */
  #draw(inPlace = false) {
    const signal = (this.#drawing = this.#nextDrawing());
    const narrowed = this.#filters.isNarrowed();
    const shown = inPlace ? this.#list.facts().length : 0;
    let changed = false;
    [this.#latestSeen, this.#isLoaded] = [undefined, false];
    const noMatch = narrowed && emptyState("search", "No fact matches", "Loosen or clear the filters.");
    this.#list = this.#factList(this.#having(), PAGE_SIZE, {
      firstPageSize: Math.min(shown + PAGE_SIZE, MOST_PER_PAGE),
      row: (fact) => this.#row(fact),
      empty: noMatch || QUEUES[this.#kind].empty(),
      refills: true,
      // One decision can change hundreds of rows.
      onChange: () => {
        if (changed || signal.aborted) return;
        changed = this.#isLoaded = true;
        queueMicrotask(() => {
          changed = false;
          if (!signal.aborted) this.#selection?.prune();
        });
        this.#recountSoon();
      },
    });
    this.#selection?.follow(this.#list, { keep: inPlace });
    this.#nextCount();
    fill(this.#total);
    fill(this.#arrivals);
    fill(this.#rows, this.#list.element);
    if (this.#kind === "queue") this.#drawLeading(narrowed, signal);
  }

  #drawLeading(narrowed, signal) {
    const row = (fact) => factCard(fact, { actions: factActions(fact, "rule"), cameIn: true });
    const proposals = this.#factList(this.#having(true), PAGE_SIZE, { firstPageSize: LEADING_PROPOSALS, row });
    const conflicts = !narrowed && conflictList({ pageSize: LEADING_CONFLICTS, brief: true, signal });
    fill(this.#leading, leading("Proposed rules", proposals.element), conflicts && leading("Conflicts", conflicts));
  }

  #row(fact) {
    const detail = fact.outdated_by && !hasEnded(fact) && newerFact(fact);
    return factCard(fact, { cameIn: true, checkbox: this.#selection?.checkbox(fact), detail });
  }

  async #recount() {
    const turn = this.#nextCount();
    const counts = await get("facts/counts", this.#conditions(this.#having())).catch(() => null);
    if (!counts || turn.aborted) return; // The list reports an outage.
    fill(this.#total, `${totalOf(counts)} ${counts.total === 1 ? "fact" : "facts"}`);
    this.#filters.describe(counts);
    this.#selection?.setTotal(counts.total);
  }

  /** New rows are offered and not inserted, since they would move the row that is about to be clicked. */
  async #noticeArrivals() {
    if (!this.#isLoaded) return;
    const [drawing, seen] = [this.#drawing, this.#latestSeen];
    const conditions = this.#conditions(QUEUES[this.#kind].having);
    const { total } = await get("facts/counts", { ...conditions, created_after: seen ?? conditions.created_after });
    if (drawing.aborted || seen !== this.#latestSeen) return; // A page that arrived meanwhile may hold them.
    const label = total > 0 && `Show ${count(total, "new fact")}`;
    if (this.#arrivals.textContent === (label || "")) return;
    if (label && !this.element.querySelector("[data-item]")) return this.#draw();
    fill(this.#arrivals, label && button(label, () => this.#draw(true), { look: "primary" }));
  }
}
