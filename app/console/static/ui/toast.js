// A passing message. There is one at a time, so working through a queue never piles them up.

import { fill, h } from "./dom.js";
import { storedText } from "./stored-text.js";

const SHOWN_MS = 12_000;
const region = document.getElementById("toasts");
let timer;

export function dismissToast() {
  clearTimeout(timer);
  fill(region);
}

function show(element) {
  dismissToast();
  fill(region, element);
  timer = setTimeout(dismissToast, SHOWN_MS);
}

export function toast(message, undo) {
  const onclick = () => {
    dismissToast();
    undo().catch(toastProblem);
  };
  const undoButton = undo && h("button", { type: "button", onclick, "aria-keyshortcuts": "u" }, "Undo");
  show(h("div.toast", null, h("span", null, storedText(message)), undoButton));
}

export function toastProblem(problem) {
  show(h("div.toast.failure", { role: "alert" }, h("span", null, storedText(problem.message))));
}
