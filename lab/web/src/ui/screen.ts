const reduced = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const isNarrow = () => matchMedia("(max-width: 36rem)").matches;

export function scrollTo(element: Element, block: ScrollLogicalPosition = "start"): void {
  element.scrollIntoView({ behavior: reduced() ? "instant" : "smooth", block });
}

/** Shows items one by one over about a second, or all at once if motion is unwelcome. */
export async function reveal<T>(items: T[], show: (batch: T[]) => void): Promise<void> {
  if (reduced() || items.length < 2) return show(items);
  for (const item of items) {
    show([item]);
    await new Promise((resolve) => setTimeout(resolve, 900 / items.length));
  }
}
