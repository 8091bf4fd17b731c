// A map of secp256k1: each point is placed by its two coordinates.
import type { Located } from "../engine/api";
import { type Child, h, s } from "../ui/dom";
import type { Person } from "../ui/people";
import { arrow, at, label, picture, type XY } from "./parts";

const [width, height, margin] = [520, 290, 34];

const place = ({ x, y }: Located): XY => [
  margin + x * (width - 2 * margin),
  height - margin - y * (height - 2 * margin),
];

export function curveMap(description: string, caption: Child, ...marks: Child[]): HTMLElement {
  let grid = "";
  for (let x = 10; x < width; x += 20) for (let y = 15; y < height; y += 20) grid += `M${x} ${y}h.01`;
  const ground = s("rect", { class: "ground", width, height, rx: 12 });
  return h(
    "figure",
    {},
    picture("map", width, height, description, ground, s("path", { class: "grid", d: grid }), marks),
    h("figcaption", {}, caption),
  );
}

/** Labels lean toward the middle, so that they stay on the map. */
function tag(point: Located, text: string, dy: number): SVGElement {
  const side = point.x < 0.2 ? "start" : point.x > 0.8 ? "end" : "middle";
  return label(text, [{ start: -14, middle: 0, end: 14 }[side], dy], `tag ${side}`);
}

export function bullseye(point: Located, text: string, hit: boolean): SVGElement {
  const rings = [17, 10].map((r) => s("circle", { r }));
  return at(
    place(point),
    `bullseye ${hit ? "hit" : ""}`,
    rings,
    s("circle", { class: "centre", r: 3.5 }),
    tag(point, text, point.y > 0.9 ? 29 : -27),
  );
}

export const waypoint = (point: Located, text: string, person: Person) =>
  at(place(point), `waypoint ${person.colour}`, s("circle", { r: 6.5 }), tag(point, text, 19));

export const hop = (from: Located, to: Located, person: Person, fresh = false) =>
  arrow(place(from), place(to), `${person.colour} ${fresh ? "fresh" : ""}`, 9);

/** Attempts that missed. Only the last few are joined, or the trail would hide the rest. */
export function misses(points: Located[]): Child {
  const recent = points.slice(-6).map(place);
  return [
    s("polyline", { class: "trail", points: recent.join(" ") }),
    points
      .slice(-400)
      .map((point, i, all) =>
        at(place(point), i === all.length - 1 ? "miss latest" : "miss", s("path", { d: "M-4-4l8 8M4-4l-8 8" })),
      ),
  ];
}
