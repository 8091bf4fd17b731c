import { createHash } from "node:crypto";

/** Random choices that follow from a seed. */
export class Dice {
  #thrown = 0;

  constructor(seed) {
    this.seed = seed;
  }

  word() {
    return `0x${createHash("sha256")
      .update(`${this.seed} ${this.#thrown++}`)
      .digest("hex")}`;
  }

  below(bound) {
    return Number(BigInt(this.word()) % BigInt(bound));
  }

  pick(...choices) {
    return choices[this.below(choices.length)];
  }

  /** A positive number, each of whose lengths is as likely. */
  amount(bits = 40) {
    return BigInt.asUintN(1 + this.below(bits), BigInt(this.word())) || 1n;
  }

  /** Any number of that width, and often one of its ends. */
  allowance(bits) {
    return this.pick(0n, 2n ** BigInt(bits) - 1n, this.amount(), this.amount(bits));
  }

  bytes() {
    return (this.word() + this.word().slice(2)).slice(0, 2 + 2 * this.below(65));
  }

  shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]);
  }

  /** At least one of the items, none twice. */
  some(items) {
    return this.shuffled(items).slice(this.below(items.length));
  }

  several(make) {
    return Array.from({ length: 1 + this.below(4) }, make);
  }
}
