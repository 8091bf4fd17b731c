import { type Child, h } from "./dom";

/** The lab's own prose, in which `this` is mathematics and *this* is stressed. Not for typed text. */
export function rich(text: string): Child[] {
  return text.split(/(`[^`]+`|\*[^*]+\*)/).map((part) => {
    if (part.startsWith("`")) return h("span", { class: "math" }, part.slice(1, -1));
    return part.startsWith("*") ? h("em", {}, part.slice(1, -1)) : part;
  });
}

export const paragraphs = (...texts: string[]) => texts.map((text) => h("p", {}, rich(text)));

export const formula = (text: string) => h("p", { class: "formula" }, text);

export const note = (text: string) => h("p", { class: "note" }, rich(text));

export const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
