// Repeats a read for as long as a view lives and its tab is visible.

/** `step` returns true when there is nothing more to wait for. One that fails is tried again. */
export async function poll(step, pauseMs, signal) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    if (signal.aborted) return;
    if (!document.hidden && (await step().catch(() => false)) === true) return;
  }
}
