import { h } from "./dom";

export interface Person {
  name: string;
  /** A class that sets the colour --who. */
  colour: string;
}

const names = ["Alice", "Bob", "Carol", "Dave", "Erin"];

export const signer = (index: number): Person => ({
  name: names[index] ?? `Signer ${index + 1}`,
  colour: `who-${index}`,
});

export const mallory: Person = { name: "Mallory", colour: "who-attacker" };

export const nameTag = ({ name, colour }: Person) => h("span", { class: `person ${colour}` }, name);
