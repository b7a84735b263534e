// What has just been added, and what came of it.

import { href } from "../core/route.js";
import { can } from "../core/session.js";
import { count } from "../core/words.js";
import { listOfFacts } from "../facts/list.js";
import { fill, h } from "../ui/dom.js";
import { storedName, storedText } from "../ui/stored-text.js";
import { jobRow, watchJob } from "../views/job-row.js";

const MOST_FOLLOWED_JOBS = 5;

const onePerStatement = (facts) => [...Map.groupBy(facts, (fact) => fact.statement_uuid).values()].map(([one]) => one);

/** Shows the job, and once it is done the facts that came of it. */
export function jobReceipt(accepted, text, signal) {
  const element = h("div.receipt");
  function draw(job) {
    const row = jobRow(job, { ...text, onChange: follow, onDelete: () => element.remove() });
    fill(element, row, can("read") && job.edges.length > 0 && listOfFacts(onePerStatement(job.edges), { signal }));
  }
  function follow(job) {
    draw(job);
    watchJob(job, draw, signal);
  }
  follow(accepted);
  return element;
}

export function fileReceipt(file, { jobs, notes }, signal) {
  const followed = jobs.length <= MOST_FOLLOWED_JOBS;
  const title = (index) => (jobs.length > 1 ? `${file.name}, part ${index + 1}` : file.name);
  const toJobs = !followed && [" ", h("a", { href: href("jobs") }, "Follow them in Jobs")];
  return h(
    "div.stack",
    null,
    h("p", null, h("strong", null, storedName(file.name)), ` became ${count(jobs.length, "job")}.`, toJobs),
    notes.map((note) => h("p.notice", null, storedText(note))),
    followed && jobs.map((job, index) => jobReceipt(job, { title: title(index) }, signal)),
  );
}
