// Single-key shortcuts. Most press the control that names the key in `aria-keyshortcuts`.

import { route, showFact } from "../core/route.js";
import { button } from "./controls.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { stepThroughItems } from "./items.js";

const GUIDE = [
  ["J K", "Next and previous item"],
  ["Enter", "Open the evidence and history"],
  ["Esc", "Close them, or leave a field"],
  ["A", "Approve"],
  ["U", "Undo the last approval"],
  ["R", "Revoke an approval, or retry a job"],
  ["E", "End a fact"],
  ["D", "Delete"],
  ["C", "Keep this side of a conflict"],
  ["/", "Search"],
  ["1 2 3 4 5", "Go to a view"],
  ["?", "This list"],
];
const STEPS = { j: 1, k: -1 };

export function showShortcuts() {
  const entry = ([keys, meaning]) => [
    h("dt", null, keys.split(" ").map((key) => h("kbd", null, key))),
    h("dd", null, meaning),
  ];
  const close = h("div.actions.end", null, button("Close", () => dialog.close()));
  const dialog = openDialog("Keyboard shortcuts", h("dl.shortcuts", null, GUIDE.map(entry)), close);
}

function controlFor(key, target) {
  const named = `[aria-keyshortcuts~="${CSS.escape(key)}"]`;
  const near = target.closest("[data-item], .panel")?.querySelector(named);
  return near ?? document.querySelector(`:is(.sidebar, #toasts) ${named}`);
}

function commandFor({ key, target, repeat }) {
  if (target.matches("input:not([type=checkbox], [type=radio], [type=range]), textarea, select")) {
    return key === "Escape" && (() => document.querySelector("main h1")?.focus());
  }
  if (key in STEPS) return () => stepThroughItems(STEPS[key]);
  if (repeat) return null; // A key held down must not approve the whole queue.
  if (key === "?") return showShortcuts;
  if (key === "Escape") return route.fact && (() => showFact(""));
  if (key === "Enter" && !target.matches("[data-item]")) return null;
  const control = controlFor(key, target);
  return control && (() => control.click());
}

export function listenForShortcuts() {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const command = commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
}
