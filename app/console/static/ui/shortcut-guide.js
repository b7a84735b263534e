// The dialog that lists the keyboard shortcuts.

import { button } from "./controls.js";
import { openDialog } from "./dialog.js";
import { h } from "./dom.js";

const GUIDE = [
  ["J K", "Next and previous item"],
  ["Enter", "Open the evidence and history"],
  ["Esc", "Close them, or leave a field"],
  ["X", "Select, to decide on several at once"],
  ["A", "Approve"],
  ["S", "Dismiss"],
  ["N", "Reject"],
  ["U", "Undo, while its message shows"],
  ["R", "Revoke an approval, or retry a job"],
  ["E", "End a fact"],
  ["D", "Delete"],
  ["C", "Keep this side of a conflict, or confirm a change"],
  ["/", "Search"],
  ["1 2 3 4 5 6", "Go to a view"],
  ["?", "This list"],
];

export function showShortcuts() {
  const entry = ([keys, meaning]) => [
    h("dt", null, keys.split(" ").map((key) => h("kbd", null, key))),
    h("dd", null, meaning),
  ];
  const close = h("div.actions.end", null, button("Close", () => dialog.close()));
  const dialog = openDialog("Keyboard shortcuts", h("dl.shortcuts", null, GUIDE.map(entry)), close);
}
