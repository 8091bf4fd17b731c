import type { XY } from "./parts";

/** Random points often overlap. This draws again, a few times, until those of a picture lie gap apart. */
export async function roomy<T>(draw: () => Promise<T>, points: (drawn: T) => XY[], gap: number): Promise<T> {
  for (let tries = 1; ; tries++) {
    const drawn = await draw();
    const crowded = points(drawn).some(([x, y], i, all) =>
      all.slice(0, i).some(([u, v]) => Math.hypot(x - u, y - v) < gap),
    );
    if (!crowded || tries === 12) return drawn;
  }
}

/** A triangle's corners and the middles of its sides. Only if all lie apart is it neither small nor flat. */
export const outline = (corners: XY[]): XY[] =>
  corners.flatMap(([x, y], i): XY[] => {
    const [u, v] = corners.at(i - 1) ?? [x, y];
    return [
      [x, y],
      [(x + u) / 2, (y + v) / 2],
    ];
  });
