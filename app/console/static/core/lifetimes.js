// For things of which only the latest counts: screens, views, lists and replies.

/** Each call of the result ends the lifetime before it, and gives the next one's signal. `parents` end them all. */
export function lifetimes(...parents) {
  let current;
  return () => {
    current?.abort();
    current = new AbortController();
    return AbortSignal.any([current.signal, ...parents]);
  };
}
