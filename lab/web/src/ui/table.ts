import { type Child, h } from "./dom";

/**
 * A table whose rows become blocks on a narrow screen. That restyling would strip its meaning
 * for screen readers, hence the roles. The first cell of each row is its header.
 */
export function table(caption: string, columns: string[], rows: Child[][]): HTMLElement {
  const row = (cells: Child[]) => h("tr", { role: "row" }, cells);
  const cell = (content: Child, i: number) =>
    i === 0
      ? h("th", { role: "rowheader", scope: "row" }, content)
      : h("td", { role: "cell", "data-label": columns[i] }, h("div", {}, content));
  return h(
    "table",
    { role: "table" },
    h("caption", {}, caption),
    h("thead", { role: "rowgroup" }, row(columns.map((name) => h("th", { role: "columnheader", scope: "col" }, name)))),
    h(
      "tbody",
      { role: "rowgroup" },
      rows.map((cells) => row(cells.map(cell))),
    ),
  );
}

export function fold(summary: Child, ...content: Child[]): HTMLDetailsElement {
  return h("details", { class: "fold" }, h("summary", {}, summary), h("div", {}, content));
}
