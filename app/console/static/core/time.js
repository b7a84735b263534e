// Times as the console shows and compares them. All are UTC, like the API's.

const formatter = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const DAY = formatter({ dateStyle: "medium" });
const MINUTE = formatter({ dateStyle: "medium", timeStyle: "short" });

export const DAY_MS = 86_400_000;
export const LAST_DAY = "9999-12-31";

export const formatDay = (time) => DAY.format(new Date(time));
export const formatMinute = (time) => `${MINUTE.format(new Date(time))} UTC`;
export const isoDay = (time) => new Date(time).toISOString().slice(0, 10);

/** "Held on a day" means at its end, so that a fact which began that morning counts. */
export const endOfDay = (day) => `${day}T23:59:59.999Z`;

export const hasEnded = (fact, time = Date.now()) =>
  fact.invalid_at !== null && new Date(fact.invalid_at) <= new Date(time);

export const heldAt = (fact, time) => new Date(fact.valid_at) <= new Date(time) && !hasEnded(fact, time);
