// What a region shows while it loads, when it is empty and when it fails.

import { inFormWords } from "../core/problems.js";
import { button, oneAtATime } from "./controls.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { storedText } from "./stored-text.js";
import { toastProblem } from "./toast.js";

const TITLES = {
  unreachable: "The service cannot be reached",
  forbidden: "This key is not allowed to do that",
  not_found: "This is not in memory",
  rate_limited: "Too many requests",
  invalid_request: "The request was refused",
  memory_disabled: "Memory is switched off",
  backend_unavailable: "The store is unavailable",
  provider_unavailable: "The model is unavailable",
};
const latestLoad = new WeakMap();

export function emptyState(symbol, title, advice, action) {
  return h("div.state", null, icon(symbol), h("h2", null, title), h("p", null, advice), action);
}

export function errorState(problem, retry) {
  const title = TITLES[problem.code] ?? "That did not work";
  const state = emptyState("alert", title, problem.message, button("Try again", retry));
  state.classList.add("failure");
  state.role = "alert";
  return state;
}

export const problemNote = (problem) => h("p.problem", { role: "alert" }, storedText(problem.message));

/** Returns a form's submit handler. It says why `work` failed in `outcome`, or in a toast if the form is gone. */
export function submitting(work, outcome) {
  return oneAtATime(work, (failure) => {
    const problem = inFormWords(failure, outcome.closest("form"));
    if (outcome.isConnected) fill(outcome, problemNote(problem));
    else toastProblem(problem);
  });
}

export const loadingState = () => h("p.loading", { role: "status" }, "Loading…");

/** Fills the region with what `build` resolves to. A slow reply never replaces a later one. */
export function load(region, build) {
  const attempt = Symbol();
  const show = (content) => latestLoad.get(region) === attempt && fill(region, content);
  latestLoad.set(region, attempt);
  show(loadingState());
  build().then(show, (problem) => show(errorState(problem, () => load(region, build))));
  return region;
}
