// The episodes behind a fact, each with the supporting passage marked.

import { ask, get, path } from "../core/api.js";
import { formatDay } from "../core/time.js";
import { count } from "../core/words.js";
import { button } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { load } from "../ui/states.js";
import { storedName, storedText } from "../ui/stored-text.js";
import { sourceBadge } from "./summary.js";

const MOST_EPISODES = 20;

/** The offsets count code points, and a JavaScript string's indexes do not. */
function marked({ excerpt, passage_start, passage_end }) {
  const characters = Array.from(excerpt);
  const part = (start, end) => storedText(characters.slice(start, end).join(""));
  return [part(0, passage_start), h("mark", null, part(passage_start, passage_end)), part(passage_end)];
}

function episodeQuote(episode) {
  const text = h("blockquote.stored", { tabindex: -1 }, marked(episode));
  const showWhole = async () => {
    const { content } = await get(path`episodes/${episode.uuid}`);
    const start = content.indexOf(episode.excerpt);
    const [before, after] = [content.slice(0, start), content.slice(start + episode.excerpt.length)];
    fill(text, storedText(before), marked(episode), storedText(after));
    text.focus();
    text.querySelector("mark").scrollIntoView({ block: "nearest" });
    whole.remove();
  };
  const whole = episode.truncated && button("Show the whole text", showWhole, { look: "quiet" });
  const title = [episode.name, episode.source_description].filter(Boolean).join(" · ");
  const origin = h("span", null, "from ", storedName(episode.agent_id), ` · ${formatDay(episode.reference_time)}`);
  const caption = h(
    "figcaption",
    null,
    title && h("strong", null, storedName(title)),
    h("div.standing", null, sourceBadge(episode.source), origin),
  );
  return h("figure.episode", null, caption, text, whole);
}

export function evidenceOf(fact, episodeLimit = MOST_EPISODES) {
  return load(h("div.evidence"), async () => {
    const { evidence } = await ask("evidence", { edge_uuids: [fact.uuid], max_episodes_per_edge: episodeLimit });
    const { episodes = [], episode_count = 0 } = evidence[0] ?? {};
    if (!episodes.length) return h("p.muted", null, "No episode is stored for this fact.");
    const more = episode_count - episodes.length;
    return [episodes.map(episodeQuote), more > 0 && h("p.hint", null, `And ${count(more, "more episode")}.`)];
  });
}
