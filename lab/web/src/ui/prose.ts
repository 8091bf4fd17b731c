import { type Child, h } from "./dom";

/** Fonts draw Unicode's subscripts poorly, so they become real ones. ^ raises the digits after it. */
function typeset(text: string): Child[] {
  return text.split(/(\^\d+|[₁₂₃ᵢ]+)/).map((part, i) => {
    if (i % 2 === 0) return part;
    return part.startsWith("^") ? h("sup", {}, part.slice(1)) : h("sub", {}, part.normalize("NFKC"));
  });
}

/** The lab's own prose, in which `this` is mathematics and *this* is stressed. Not for typed text. */
export function rich(text: string): Child[] {
  return text.split(/(`[^`]+`|\*[^*]+\*)/).map((part) => {
    if (part.startsWith("`")) return h("span", { class: "math" }, typeset(part.slice(1, -1)));
    return part.startsWith("*") ? h("em", {}, part.slice(1, -1)) : part;
  });
}

export const paragraphs = (...texts: string[]) => texts.map((text) => h("p", {}, rich(text)));

export const formula = (text: string) => h("p", { class: "formula" }, typeset(text));

export const note = (text: string) => h("p", { class: "note" }, rich(text));

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
