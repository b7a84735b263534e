// Modal dialogs. The browser traps the focus, closes on Escape and gives the focus back.

import { on } from "../core/events.js";
import { button, submitButton } from "./controls.js";
import { fill, h } from "./dom.js";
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

/**
 * Runs `work` on confirmation, then `done` with its result. A failure keeps the dialog and what was typed.
 * A request that has been sent cannot be called back, so the dialog cannot be cancelled while it waits.
 */
export function confirmThen({ title, content, verb, dangerous = false, work, done, onProblem }) {
  const outcome = h("div");
  const cancel = button("Cancel", () => dialog.close());
  const confirm = submitButton(verb, dangerous ? "destructive" : "primary");

  function noteFailure(problem) {
    onProblem?.(problem);
    if (problem.code !== "stale") return;
    // It was asked about a state that is gone.
    confirm.disabled = true;
    fill(cancel, "Close");
    cancel.focus();
  }

  async function submit() {
    cancel.disabled = true;
    fill(outcome, h("p.hint", { role: "status" }, "Sent. Waiting for the service…"));
    const result = await work().finally(() => (cancel.disabled = false)).catch((problem) => {
      noteFailure(problem);
      throw problem;
    });
    dialog.close();
    done(result);
  }

  const actions = h("div.actions.end", null, cancel, confirm);
  const form = h("form.stack", { onsubmit: submitting(submit, outcome) }, content, outcome, actions);
  const dialog = openDialog(title, form);
  // A browser honours a second Escape even if `cancel` is prevented, so the key is stopped too.
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && cancel.disabled && event.preventDefault());
  dialog.addEventListener("cancel", (event) => cancel.disabled && event.preventDefault());
  // A stray Enter must not erase anything.
  (dangerous ? cancel : form.querySelector("textarea, input"))?.focus();
}
