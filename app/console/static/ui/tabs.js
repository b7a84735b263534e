// A view's tabs, of which a parameter in the address names the open one.

import { href, route } from "../core/route.js";
import { h } from "./dom.js";

/** `labels` maps each tab's name to its label. The first is open unless the address names another. */
export function openTab(parameter, labels) {
  const named = route.params[parameter];
  return Object.hasOwn(labels, named) ? named : Object.keys(labels)[0];
}

export function tabBar(title, parameter, labels, beside) {
  const open = openTab(parameter, labels);
  const link = ([tab, label]) =>
    h("a", { href: href(route.view, { [parameter]: tab }), "aria-current": tab === open && "page" }, label);
  return h("div.tab-bar", null, h("nav.tabs", { "aria-label": title }, Object.entries(labels).map(link)), beside);
}
