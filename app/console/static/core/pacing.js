// Spaces out requests: repeated reads, and reads that follow a burst of events.

export const WATCH_MS = 4000;

/** Repeats `step` while the tab is visible, until it returns true. One that fails is tried again. */
export async function poll(step, pauseMs, signal) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    if (signal.aborted) return;
    if (!document.hidden && (await step().catch(() => false)) === true) return;
  }
}

/** Returns a function that runs `work` once it has not been called for `pauseMs`. */
export function debounced(work, pauseMs, signal) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal?.aborted || work(), pauseMs);
  };
}
