// Adding text to extract facts from, or a rule to keep word for word.

import { change } from "../core/api.js";
import { href } from "../core/route.js";
import { can, canAssert } from "../core/session.js";
import { SOURCE_NAMES, splitTags } from "../core/words.js";
import { listOfFacts } from "../facts/list.js";
import { dayInput, field, pageHeader, select, submitButton, tagsInput } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { submitting } from "../ui/states.js";
import { openTab, tabBar } from "../ui/tabs.js";
import { jobRow, watchJob } from "./job-row.js";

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
    effect: "A rule is stored word for word, and is approved from the start.",
  },
};

function sourceSelect() {
  const allowed = Object.entries(SOURCE_NAMES).filter(([name]) => name !== "approved_rule" && canAssert(name));
  const control = select(Object.fromEntries(allowed));
  if (canAssert("user")) control.value = "user";
  return control;
}

function episodeForm(kind, onAccepted) {
  const { dated, example, effect } = KINDS[kind];
  const content = h("textarea", { required: true, rows: 6, placeholder: example, "data-start": true });
  const [name, day, tags] = [h("input", { placeholder: "Optional" }), dayInput(), tagsInput()];
  const source = kind === "text" && sourceSelect();
  const outcome = h("div");

  async function submit() {
    const body = {
      content: content.value,
      name: name.value.trim() || null,
      source: source ? source.value : "approved_rule",
      reference_time: day.value || null,
      tags: splitTags(tags.value),
    };
    onAccepted(await change("POST", "episodes", { body }), body.content);
    content.value = name.value = "";
    fill(outcome);
  }

  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const details = [field("Title", name), source && field("Source", source), field(dated, day), field("Tags", tags)];
  const form = h(
    "form.card.stack",
    { onkeydown, onsubmit: submitting(submit, outcome) },
    field(TABS[kind], content),
    h("div.columns", null, details),
    outcome,
    h("div.actions.spread", null, h("p.hint", null, effect), submitButton(`Add ${kind}`)),
  );
  return form;
}

/** The job, and once it is done the facts that came of it. */
function receipt(accepted, content, signal) {
  const element = h("div.receipt");
  function draw(job) {
    const row = jobRow(job, { content, onChange: follow, onDelete: () => element.remove() });
    fill(element, row, can("read") && job.edges.length > 0 && listOfFacts(job.edges, { signal }));
  }
  function follow(job) {
    draw(job);
    watchJob(job, draw, signal);
  }
  follow(accepted);
  return element;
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
    episodeForm(kind, (job, content) => receipts.prepend(receipt(job, content, signal))),
    receipts,
  );
}
