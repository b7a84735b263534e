// One job: how far it has come, and retrying or deleting it.

import { change, get, path } from "../core/api.js";
import { emit } from "../core/events.js";
import { poll } from "../core/polling.js";
import { can } from "../core/session.js";
import { formatMinute } from "../core/time.js";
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
    formatMinute(job.created_at),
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
  const buttons = [button("Retry", retry, { key: "r" }), button("Delete", erase, { look: "quiet", key: "d" })];
  return h("div.actions", null, buttons);
}

/** `content` is its episode's text, if the key may read it. */
export function jobRow(job, { content, onChange, onDelete }) {
  const subject = content ? storedText(shorten(content, SHOWN_CHARACTERS)) : `${job.kind} job ${job.uuid}`;
  return h(
    "article.job",
    { tabindex: -1, "data-item": true },
    badge(TONES[job.status], STATUS_NAMES[job.status]),
    h(
      "div",
      null,
      h("p", { dir: "auto" }, subject),
      h("small", null, progress(job)),
      job.error && h("p.problem", null, storedText(job.error)),
    ),
    job.status === "failed" && can("write") && failedActions(job, onChange, onDelete),
  );
}
