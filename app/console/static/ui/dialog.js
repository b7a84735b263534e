// Modal dialogs. The browser traps the focus, closes on Escape and gives the focus back.

import { on } from "../core/events.js";
import { button, submitButton } from "./controls.js";
import { h } from "./dom.js";
import { submitting } from "./states.js";

export function openDialog(title, ...content) {
  const lifetime = new AbortController();
  const dialog = h("dialog", { "aria-label": title }, h("h2", null, title), content);
  dialog.addEventListener("close", () => {
    lifetime.abort();
    dialog.remove();
  });
  for (const event of ["route", "session"]) on(event, () => dialog.close(), lifetime.signal);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Runs `work` on confirmation, then `done` with its result. A failure keeps the dialog and what was typed. */
export function confirmThen({ title, content, verb, dangerous = false, work, done }) {
  const outcome = h("div");
  const submit = async () => {
    const result = await work();
    dialog.close();
    done(result);
  };
  const cancel = button("Cancel", () => dialog.close());
  const form = h(
    "form.stack",
    { onsubmit: submitting(submit, outcome) },
    content,
    outcome,
    h("div.actions.end", null, cancel, submitButton(verb, dangerous ? "destructive" : "primary")),
  );
  const dialog = openDialog(title, form);
  // A stray Enter must not erase anything.
  (dangerous ? cancel : form.querySelector("input"))?.focus();
}
