// Adding text or files to extract facts from, or a rule to keep word for word.

import { draftOf } from "../add/draft.js";
import { fileTray } from "../add/files.js";
import { fileReceipt, jobReceipt } from "../add/receipts.js";
import { change } from "../core/api.js";
import { emit, on } from "../core/events.js";
import { inFormWords, Problem } from "../core/problems.js";
import { href, route } from "../core/route.js";
import { can, canAssert } from "../core/session.js";
import { momentOn } from "../core/time.js";
import { count, SOURCE_NAMES, splitTags } from "../core/words.js";
import { checkField, dayInput, field, pageHeader, select, submitButton, tagsInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { namesField } from "../ui/entity-names.js";
import { submitting } from "../ui/states.js";
import { openTab, tabBar } from "../ui/tabs.js";
import { toast } from "../ui/toast.js";

const TABS = { text: "Text", rule: "Rule" };
const KINDS = {
  text: {
    dated: "Happened on",
    example: "Acme upgraded to Enterprise, closed by Dana.",
    effect: "Its facts are extracted and stored unapproved. The text is kept as their evidence.",
  },
  rule: {
    dated: "In force from",
    example: "Invoices over 5,000 EUR need a second signature.",
    effect: "A rule is stored word for word, and is approved from the start. So is each passage or row of a file.",
  },
};

function sourceSelect() {
  const allowed = Object.entries(SOURCE_NAMES).filter(([name]) => name !== "approved_rule" && canAssert(name));
  return select(Object.fromEntries(allowed));
}

/** Returns the form's fields, with a way to read and to set all their values. */
function episodeFields(kind) {
  const { dated, example } = KINDS[kind];
  const isRule = kind === "rule";
  const controls = {
    content: h("textarea", { name: "content", rows: 6, placeholder: example, "data-start": true }),
    name: h("input", { name: "name", placeholder: "Optional" }),
    day: dayInput("", "reference_time"),
    tags: tagsInput(),
    ...(isRule ? { names: namesField("Applies only to", "applies_to") } : { source: sourceSelect() }),
  };
  const { content, name, day, tags, names, source } = controls;
  const pinned = h("input", { type: "checkbox" });

  function set(values) {
    for (const [key, control] of Object.entries(controls)) control.value = values[key] ?? "";
    // The draft may have been begun with a key that had more authority.
    if (source && !source.value) source.value = canAssert("user") ? "user" : "observation";
    pinned.checked = Boolean(values.pinned);
  }

  const read = () => ({
    ...Object.fromEntries(Object.entries(controls).map(([key, { value }]) => [key, value])),
    pinned: pinned.checked,
  });
  const details = [field("Title", name), source && field("Source", source), field(dated, day), field("Tags", tags)];
  const pin = checkField("Pin it, so that agents always get it", pinned);
  const reach = isRule && h("div.reach", null, names.element, pin);
  return { content, text: field(TABS[kind], content), details: [h("div.columns", null, details), reach], read, set };
}

const sharedFields = ({ source = "approved_rule", day, tags }) => ({
  source,
  reference_time: momentOn(day),
  tags: splitTags(tags),
});

function episodeBody(values, external_id) {
  const { content, name, pinned, names } = values;
  return { ...sharedFields(values), content, name: name.trim() || null, pinned, applies_to: names, external_id };
}

function episodeForm(kind, showReceipt, signal) {
  const { group } = route;
  const draft = draftOf(kind);
  const fields = episodeFields(kind);
  const submit = submitButton("");
  const outcome = h("div");
  const tray = fileTray(draft, describe, signal);

  function describe() {
    const files = draft.files().length;
    const parts = [(!files || fields.content.value.trim()) && kind, files && count(files, "file")];
    fields.content.required = !files;
    fill(submit, `Add ${parts.filter(Boolean).join(" and ")}`);
  }

  function keep() {
    draft.save(fields.read());
    describe();
  }

  async function sendFile(file, values) {
    try {
      showReceipt(fileReceipt(file, await tray.send(file, sharedFields(values), group), signal));
    } catch (problem) {
      const { message } = inFormWords(problem, form);
      throw new Problem("file", message.includes(file.name) ? message : `${file.name}: ${message}`);
    }
  }

  // The files go first, so that a refused one leaves the text in the form, and unsent.
  async function send() {
    const [values, files] = [fields.read(), draft.files()];
    const body = episodeBody(values, draft.idFor(values));
    fill(outcome);
    for (const file of files) await sendFile(file, values);
    if (values.content.trim() || !files.length) {
      const job = await change("POST", "episodes", { body, group });
      showReceipt(jobReceipt(job, { content: values.content }, signal));
    }
    if (draft.discard(values)) emit("draft-stored", draft.key);
    if (signal.aborted) toast(`What you added to ${group} has been stored.`);
  }

  function restore() {
    fields.set(draft.values());
    tray.redraw();
  }

  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = h(
    "form.card.stack",
    { onkeydown, oninput: keep, onchange: keep, onsubmit: submitting(send, outcome) },
    fields.text,
    tray.element,
    fields.details,
    outcome,
    h("div.actions.spread", null, h("p.hint", null, KINDS[kind].effect), submit),
  );
  restore();
  // A slow save can finish after the person has left and come back to a new form.
  on("draft-stored", (key) => key === draft.key && restore(), signal);
  return form;
}

/** For the views that have nothing to show yet. */
export const addLink = () => can("write") && h("a.button.plain", { href: href("add") }, "Add text or a rule");

export function addView(signal) {
  const withRules = canAssert("approved_rule");
  const kind = withRules ? openTab("kind", TABS) : "text";
  const receipts = h("section.stack", { "aria-label": "Just added", "aria-live": "polite" });
  return h(
    "div.page",
    null,
    pageHeader("Add", "Tell memory something that your agents should know."),
    withRules && tabBar("Kinds", "kind", TABS),
    episodeForm(kind, (receipt) => receipts.prepend(receipt), signal),
    receipts,
  );
}
