// Times as the console shows and compares them. All are UTC, like the API's.

const formatter = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const DAY = formatter({ dateStyle: "medium" });
const MINUTE = formatter({ dateStyle: "medium", timeStyle: "short" });
const CLOCK = formatter({ timeStyle: "short" });

export const DAY_MS = 86_400_000;
export const LAST_DAY = "9999-12-31";

export const formatDay = (time) => DAY.format(new Date(time));
export const formatMinute = (time) => `${MINUTE.format(new Date(time))} UTC`;
export const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

/** "Held on a day" means at its end, so that a fact which began that morning counts. */
export const endOfDay = (day) => `${day}T23:59:59.999Z`;

export const daysAfter = (day, days) => isoDay(Date.parse(day) + days * DAY_MS);

export function formatRecent(time) {
  const name = { [isoDay(Date.now())]: "today", [isoDay(Date.now() - DAY_MS)]: "yesterday" }[isoDay(time)];
  return name ? `${name}, ${CLOCK.format(new Date(time))} UTC` : formatMinute(time);
}

/**
 * Returns the time that a person means by a day on which something begins or ends, or null for now.
 * Today, by UTC or by their own clock, means now. The day on which `fact` began means that day's end.
 */
export function momentOn(day, fact) {
  const localToday = isoDay(Date.now() - new Date().getTimezoneOffset() * 60_000);
  if (!day || day === localToday || day === isoDay(Date.now())) return null;
  return fact && day === isoDay(fact.valid_at) ? endOfDay(day) : day;
}

export const neverHeld = (fact) => fact.valid_at === fact.invalid_at;

export const heldAt = (fact, time) =>
  new Date(fact.valid_at) <= new Date(time) && !(fact.invalid_at && new Date(fact.invalid_at) <= new Date(time));

/** The service's own word counts first, since the browser's clock may be behind. */
export const hasEnded = (fact) =>
  fact.status === "ended" || (fact.invalid_at !== null && new Date(fact.invalid_at) <= Date.now());

export function statusOf(fact) {
  if (hasEnded(fact)) return "ended";
  return fact.status === "future" && new Date(fact.valid_at) > Date.now() ? "future" : "current";
}
