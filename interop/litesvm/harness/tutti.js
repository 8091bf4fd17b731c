import assert from "node:assert/strict";
import { createKeyPairSignerFromPrivateKeyBytes } from "@solana/kit";
import { testkit } from "../../anvil/harness/processes.js";

export const signerOf = (word) => createKeyPairSignerFromPrivateKeyBytes(Buffer.from(word.slice(2), "hex"));

/** Starts Tutti with a key. Its `sign` returns the summary of a payload, and the signed bytes. */
export async function startTutti(seed) {
  const program = testkit("signsolana", seed.slice(2));
  const exactly = (name, value) => (value && (name === "Amount" || name === "Fee") ? BigInt(value) : value);
  return {
    address: (await signerOf(seed)).address,
    stop: () => program.child.stdin.end(),
    async sign(bytes) {
      program.child.stdin.write(`${Buffer.from(bytes).toString("base64")}\n`);
      const answer = JSON.parse((await program.nextLine()).replaceAll(/"(Amount|Fee)":(\d+)/g, '"$1":"$2"'), exactly);
      assert.ifError(answer.Error);
      return { summary: answer.Summary, signed: Buffer.from(answer.Output, "base64") };
    },
  };
}
