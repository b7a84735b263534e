// Keeps the keyboard's place in a list. An item is an element with `data-item` and a tabindex.

import { route, showFact } from "../core/route.js";
import { focusHeading } from "./dom.js";

const allItems = () => [...document.querySelectorAll("main [data-item]")];

/** An open fact follows the focus. */
export function focusItem(item) {
  item.focus();
  if (route.fact && item.dataset.fact) showFact(item.dataset.fact);
}

export function stepThroughItems(step) {
  const items = allItems();
  const current = document.activeElement.closest("main [data-item]") ?? items.find((item) => item.ariaCurrent);
  const next = items[current ? items.indexOf(current) + step : 0];
  if (next) focusItem(next);
}

/** Removes an item or a group of items, and hands its focus to the one that takes its place. */
export function removeItem(element) {
  const wasCurrent = element.contains(document.activeElement) || element.ariaCurrent;
  if (!wasCurrent) return element.remove();
  const place = allItems().findIndex((item) => element.contains(item));
  element.remove();
  const items = allItems();
  const next = items[place] ?? items.at(-1);
  if (next) focusItem(next);
  else focusHeading();
}

export function replaceItem(element, replacement) {
  const hadFocus = element.contains(document.activeElement);
  element.replaceWith(replacement);
  if (hadFocus) replacement.focus();
}
