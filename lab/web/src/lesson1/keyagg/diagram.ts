import type { Aggregation } from "../../engine/api";
import { at, face, flow, label, picture, spread, token, vacancy, type XY } from "../../pictures/parts";
import { type Child, h, s } from "../../ui/dom";
import { signer } from "../../ui/people";
import { rich } from "../../ui/prose";
import { copyable, value } from "../../ui/value";

const [width, height, middle] = [260, 300, 130];
const [keyRow, hashRow, dialRow, resultRow] = [22, 92, 168, 266];

type Term = Aggregation["terms"][number];

/** The weighted sum and the plain one, side by side. shown is how many terms have been added. */
export function drawSums({ terms, groupKey, unweighted }: Aggregation, shown: number): Child {
  const columns = spread(terms.length, middle, 84);
  const ends = spread(terms.length, middle, 9);
  const each = (draw: (term: Term, x: number, i: number) => Child) =>
    terms.map((term, i) => draw(term, columns[i] ?? middle, i));
  const stream = (term: Term, from: XY, i: number, isAdded: boolean) =>
    s("path", {
      class: `${isAdded ? "stream" : "bed"} ${signer(term.owner).colour}`,
      d: flow(from, [ends[i] ?? middle, resultRow - 24]),
      "stroke-width": 9,
    });
  const keys = () => each((term, x) => token(signer(term.owner), [x, keyRow], 17));
  const isComplete = shown === terms.length;

  const weighted = picture(
    "",
    width,
    height,
    "All keys go into one hash, which gives each key a coefficient. The weighted keys add up to Q.",
    each((_, x) =>
      s("path", {
        class: "wire",
        d: `${flow([x, keyRow + 17], [middle, hashRow - 14])}${flow([middle, hashRow + 14], [x, dialRow - 21])}`,
      }),
    ),
    each((term, x, i) => stream(term, [x, dialRow + 18], i, i < shown)),
    keys(),
    at(
      [middle, hashRow],
      "node",
      s("rect", { x: -72, y: -14, width: 144, height: 28, rx: 14 }),
      label("hash of the list"),
    ),
    each(dial),
    isComplete ? face(groupKey, [middle, resultRow], 56) : vacancy([middle, resultRow], 56, "Q"),
  );
  const plain = picture(
    "",
    width,
    height,
    "The keys are added as they are.",
    each((term, x, i) => stream(term, [x, keyRow + 14], i, true)),
    keys(),
    face(unweighted, [middle, resultRow], 56),
  );
  const caption = (name: string, result: Child) =>
    h("figcaption", {}, h("p", {}, h("strong", {}, rich(name))), h("p", { class: "funnel-result" }, result));
  return [
    h("figure", {}, weighted, caption("Weighted sum `Q`", isComplete && copyable(groupKey, "group key"))),
    h("figure", {}, plain, caption("Unweighted sum", value(unweighted, "unweighted"))),
  ];
}

/** The ring shows how far the coefficient lies between 0 and the group's order. */
function dial(term: Term, x: number, index: number): SVGElement {
  const share = Number.parseInt(term.coefficient.slice(0, 4), 16) / 0x10000;
  return at(
    [x, dialRow],
    `dial ${signer(term.owner).colour}`,
    s("circle", { r: 19 }),
    s("circle", { class: "share", r: 19, pathLength: 1, "stroke-dasharray": `${share} 1`, transform: "rotate(-90)" }),
    label(term.isSecondKey ? "×1" : `×a${"₁₂₃₄₅".charAt(index)}`),
  );
}
