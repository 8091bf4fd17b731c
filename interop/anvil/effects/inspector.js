import assert from "node:assert/strict";
import { testkit } from "../harness/processes.js";

/** Returns a function that gives Tutti's summary of a payload, as the holder of a key sees it. */
export function startInspector(publicKey) {
  const program = testkit("inspect", publicKey.slice(2));
  return async (payload) => {
    program.child.stdin.write(`${JSON.stringify(payload, (_, v) => (typeof v === "bigint" ? `${v}` : v))}\n`);
    const exact = (await program.nextLine()).replaceAll(/"(Amount|Fee)":(\d+)/g, '"$1":"$2"');
    const answer = JSON.parse(exact, (name, v) => (v && (name === "Amount" || name === "Fee") ? BigInt(v) : v));
    assert.ifError(answer.Error);
    return answer.Summary;
  };
}

export const overridesOf = (summary) => [...new Set((summary.Warnings ?? []).map((w) => w.Override).filter(Boolean))];
