// One job: how far it has come, and retrying or deleting it.

import { change, get, path } from "../core/api.js";
import { emit } from "../core/events.js";
import { poll } from "../core/pacing.js";
import { can, canAssert } from "../core/session.js";
import { formatRecent } from "../core/time.js";
import { count, shorten } from "../core/words.js";
import { badge, button } from "../ui/controls.js";
import { confirmThen } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { storedText } from "../ui/stored-text.js";
import { toast } from "../ui/toast.js";

export const STATUS_NAMES = { failed: "Failed", running: "Running", queued: "Queued", done: "Done" };
const TONES = { failed: "danger", running: "accent", queued: "neutral", done: "success" };
const SHOWN_CHARACTERS = 160;
const WATCH_MS = 700;

const isPending = (job) => job.status === "queued" || job.status === "running";

/** Calls `onChange` with each new state of the job, until it has finished. */
export function watchJob(job, onChange, signal) {
  async function check() {
    const latest = await get(path`jobs/${job.uuid}`);
    if (latest.status !== job.status) onChange((job = latest));
    if (!isPending(job)) emit("written");
    return !isPending(job);
  }
  if (isPending(job)) poll(check, WATCH_MS, signal);
}

function progress(job) {
  const yielded = job.status === "done" && job.kind === "episode" && can("read");
  const parts = [
    `Came in ${formatRecent(job.created_at)}`,
    yielded && (job.edges.length ? count(job.edges.length, "fact") : "no facts"),
    job.rejected.length > 0 && `${count(job.rejected.length, "proposal")} rejected`,
    job.attempts > 1 && count(job.attempts, "attempt"),
  ];
  return parts.filter(Boolean).join(" · ");
}

function failedActions(job, onChange, onDelete) {
  const retry = async () => onChange(await change("POST", path`jobs/${job.uuid}/retry`));
  const erase = () =>
    confirmThen({
      title: "Delete this job?",
      content: h("p.muted", null, "Its text is erased with it, and will never become facts."),
      verb: "Delete",
      dangerous: true,
      work: () => change("DELETE", path`jobs/${job.uuid}`),
      done: () => {
        onDelete();
        toast("Job deleted.");
      },
    });
  const deletable = job.kind !== "ontology" || can("admin");
  const deletion = deletable && button("Delete", erase, { look: "quiet", key: "d" });
  return h("div.actions", null, button("Retry", retry, { key: "r" }), deletion);
}

/** A long text costs nothing until it is opened. */
function disclosure(label, build, key) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(build());
  return h("details", { ontoggle }, h("summary", { "aria-keyshortcuts": key }, label));
}

function rejections({ rejected }) {
  const entry = ({ text, reason }) =>
    h("li", null, h("q.stored", null, storedText(text)), h("small", null, storedText(reason)));
  return disclosure("What was rejected", () => h("ul.rejections", null, rejected.map(entry)));
}

/** `content` is its episode's text, if the key may read it. Without that, it goes by `title`. */
export function jobRow(job, { content, title, onChange, onDelete }) {
  const subject = content ? shorten(content, SHOWN_CHARACTERS) : (title ?? `${job.kind} job ${job.uuid}`);
  const wholeText = () => h("blockquote.stored", { tabindex: 0 }, storedText(content));
  const isCut = content && (subject !== content || content.includes("\n"));
  return h(
    "article.job",
    { tabindex: -1, "data-item": true },
    badge(TONES[job.status], STATUS_NAMES[job.status]),
    h(
      "div",
      null,
      h("p", { dir: "auto" }, storedText(subject)),
      h("small", null, progress(job)),
      job.error && h("p.problem", null, storedText(job.error)),
      job.warnings.map((warning) => h("p.notice", null, storedText(warning))),
      isCut && disclosure("The whole text", wholeText, "Enter"),
      job.rejected.length > 0 && rejections(job),
    ),
    job.status === "failed" && canAssert(job.highest_source) && failedActions(job, onChange, onDelete),
  );
}
