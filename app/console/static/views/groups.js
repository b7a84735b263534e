// Picking a group.

import { get } from "../core/api.js";
import { go, href, route } from "../core/route.js";
import { endSession, groupsOf, isPrefix, session } from "../core/session.js";
import { brand } from "../ui/brand.js";
import { button, field, oneAtATime, submitButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { pagedList } from "../ui/paged-list.js";
import { emptyState } from "../ui/states.js";

function openById() {
  const id = h("input", {
    required: true,
    pattern: "[A-Za-z0-9_\\-]{1,128}",
    title: "Up to 128 letters, digits, hyphens and underscores",
    placeholder: "New or existing",
  });
  const onsubmit = oneAtATime(() => go(href("", {}, id.value)));
  return h("form.toolbar", { onsubmit }, field("Group id", id), submitButton("Open", "plain"));
}

function choice({ group_id }) {
  return h("a.choice", { href: href("", {}, group_id), "data-item": true }, group_id, icon("next"));
}

const lacking = (group) =>
  `This key has no access to the group “${group}”. Pick one of its own, or sign in with another key.`;

export function groupsScreen(signal) {
  const advice = "Name one below. It begins with the first thing you add.";
  const list = pagedList({
    fetchPage: (cursor) => get("groups", { cursor }, { group: "" }),
    row: choice,
    empty: emptyState("graph", "No group holds anything yet", advice),
    signal,
  });
  return h(
    "main.gate",
    null,
    brand(),
    h(
      "div.card.stack",
      null,
      h("h1", { tabindex: -1 }, "Pick a group"),
      route.group && h("p.problem", { role: "alert" }, lacking(route.group)),
      h("p.muted", null, "Each group is a separate memory."),
      h("div.group-list", null, list.element),
      groupsOf(session.credential).some(isPrefix) && openById(),
    ),
    button("Sign out", () => endSession(), { look: "quiet" }),
  );
}
