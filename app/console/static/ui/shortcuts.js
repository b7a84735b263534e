// Single-key shortcuts. Most press the control that names the key in `aria-keyshortcuts`.

import { route, showFact } from "../core/route.js";
import { focusHeading } from "./dom.js";
import { stepThroughItems } from "./items.js";
import { showShortcuts } from "./shortcut-guide.js";

const STEPS = { j: 1, k: -1 };

function controlFor(key, target) {
  const named = `[aria-keyshortcuts~="${CSS.escape(key)}"]`;
  // A decision's key acts on the open fact if that has the focus, else on the selection, else on the row.
  const selection = document.querySelector(".bulk:not([hidden])");
  const scopes = [target.closest(".panel"), selection, target.closest("[data-item]")];
  const near = scopes.map((scope) => scope?.querySelector(named)).find(Boolean);
  return near ?? document.querySelector(`:is(.sidebar, #toasts) ${named}`);
}

function commandFor({ key, target, repeat }) {
  if (target.matches("input:not([type=checkbox], [type=range]), textarea, select")) {
    return key === "Escape" && focusHeading;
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
