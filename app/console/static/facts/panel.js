// The open fact: all of its text, its evidence and its history.

import { get, path } from "../core/api.js";
import { on } from "../core/events.js";
import { href, route, showFact } from "../core/route.js";
import { formatMinute, hasEnded } from "../core/time.js";
import { newerFact } from "../review/changes.js";
import { iconButton } from "../ui/controls.js";
import { fill, focusStart, h } from "../ui/dom.js";
import { load } from "../ui/states.js";
import { storedName, storedText } from "../ui/stored-text.js";
import { factActions } from "./actions.js";
import { evidenceOf } from "./evidence.js";
import { historyOf } from "./history.js";
import { rereadRelatives } from "./requests.js";
import { ends, standing } from "./summary.js";
import { versionsOf } from "./versions.js";

export function openFact(uuid) {
  showFact(uuid);
  document.querySelector(".panel").focus();
}

const section = (title, content) => h("section", { "aria-label": title }, h("h3", null, title), content);

function particulars(fact) {
  const rows = {
    "Valid from": formatMinute(fact.valid_at),
    "Valid until": fact.invalid_at && formatMinute(fact.invalid_at),
    "Came in": formatMinute(fact.created_at),
    Confidence: `${Math.round(fact.confidence * 100)}%`,
    References: fact.external_refs.map(({ system, id }) => `${system}:${id}`).join(", "),
    Id: fact.uuid,
  };
  const row = ([name, value]) => value && [h("dt", null, name), h("dd", null, storedName(value))];
  return h("dl.particulars", null, Object.entries(rows).map(row));
}

function details(fact, versions, signal) {
  const conflicts = h("a", { href: href("review", { show: "conflicts", of: fact.uuid }) }, "Compare them");
  return [
    h("p.headline.stored", null, storedText(fact.fact)),
    standing(fact),
    ends(fact),
    fact.conflict_uuids.length > 0 && h("p.notice", null, "Another fact contradicts this one. ", conflicts),
    factActions(fact, "panel"),
    fact.outdated_by && !hasEnded(fact) && newerFact(fact),
    versions && section("Versions", versions),
    section("Evidence", evidenceOf(fact)),
    section("History", historyOf(fact, signal)),
    section("Details", particulars(fact)),
  ];
}

function markOpenCard() {
  for (const card of document.querySelectorAll("[data-fact]")) {
    card.ariaCurrent = card.dataset.fact === route.fact ? "true" : null;
  }
}

export function factPanel(signal) {
  const body = h("div.panel-body");
  const header = h("header", null, h("h2", null, "Fact"), iconButton("close", "Close", () => showFact("")));
  const panel = h("aside.panel", { "aria-label": "Fact", tabindex: -1 }, header, body);
  let shown = [];

  function show() {
    shown = [];
    const hadFocus = panel.contains(document.activeElement);
    const opener = document.querySelector("[data-fact][aria-current]");
    panel.hidden = !route.fact;
    markOpenCard();
    if (route.fact) {
      load(body, async () => {
        const fact = await get(path`facts/${route.fact}`);
        if (fact.uuid === route.fact) shown = [fact];
        return details(fact, await versionsOf(fact), signal);
      });
      if (hadFocus) panel.focus();
      return;
    }
    fill(body);
    if (hadFocus && opener) opener.focus();
    else if (hadFocus) focusStart(document.querySelector("main"));
  }

  // After the lists have reacted, since a queue moves the panel on to its next fact.
  const ifStillOpen = (react) => (fact) => queueMicrotask(() => fact.uuid === route.fact && react());
  on("route", (changed) => changed.fact && show(), signal);
  on("fact-changed", ifStillOpen(show), signal);
  on("fact-deleted", ifStillOpen(() => showFact("")), signal);
  on("decided", (decided) => rereadRelatives(shown, decided), signal);
  show();
  return panel;
}
