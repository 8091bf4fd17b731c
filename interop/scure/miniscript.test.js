// Seeded random miniscripts have the same addresses in @bitcoinerlab/descriptors and the tutti command.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { Output } from "@bitcoinerlab/descriptors";
import { HDKey } from "@scure/bip32";
import { tutti } from "./tutti.js";

const seed = process.env.TUTTI_SEED ?? "379";
const wallets = Number(process.env.TUTTI_WALLETS ?? 10);
let drawn = 0;
const draw = () => createHash("sha256").update(`${seed} ${drawn++}`).digest();
const below = (limit) => draw().readUInt32BE() % limit;
const xpubs = [0, 1, 2].map(() => HDKey.fromMasterSeed(draw()).publicExtendedKey);

// It leans towards sane scripts. E can also fail. The first three of each end soon.
const grammar = {
  B: "$E $L $H and_v($V,$B) and_b($B,a:$B) or_d($E,$B) or_i($B,$B) andor($E,$B,$B) t:$V c:$K n:$B dv:$L u:$B",
  E: `pk($P) pkh($P) $M(2,$P,$P,$P) thresh(2,$E,a:$E,s:pk($P)) thresh(3,$E,a:$E,a:$E,sln:$L)
    or_b($E,a:$E) or_d($E,$E) and_b($E,a:$E) ln:$L j:and_v(v:pk($P),n:$B) and_n($E,n:$B)`,
  V: "v:pk($P) v:$L v:$H v:$B v:$E or_c($E,$V) and_v($V,$V) or_i($V,$V)",
  K: "pk_k($X) pk_k($X) pk_k($X) and_v($V,$K) or_i($K,$K) andor($E,$K,$K)",
};

function randomScript(multi) {
  const digest = (size) => draw().subarray(0, size).toString("hex");
  let keys = 0;
  const terms = {
    M: () => multi,
    // The other library takes no xpub in pk_k() or pk_h().
    X: () => Buffer.from(HDKey.fromMasterSeed(draw()).publicKey.slice(multi === "multi" ? 0 : 1)).toString("hex"),
    P: () => `${xpubs[below(xpubs.length)]}/${keys++}/<0;1>/*`,
    L: () => (below(2) ? `older(${1 + below(2 ** (1 + below(15)))})` : `after(${1 + below(2 ** (1 + below(30)))})`),
    H: () =>
      [`sha256(${digest(32)})`, `hash256(${digest(32)})`, `ripemd160(${digest(20)})`, `hash160(${digest(20)})`][
        below(4)
      ],
  };
  const expand = (symbol, depth) => {
    if (terms[symbol]) return terms[symbol]();
    const options = grammar[symbol].split(/\s+/);
    return options[below(depth > 0 ? options.length : 3)].replace(/\$(.)/g, (_, inner) => expand(inner, depth - 1));
  };
  return expand("B", 3).replace(/:(?=[a-z]+:)/g, "");
}

const forms = {
  wsh: () => `wsh(${randomScript("multi")})`,
  "sh(wsh)": () => `sh(wsh(${randomScript("multi")}))`,
  tr: () => `tr(${xpubs[0]}/<0;1>/*,{${randomScript("multi_a")},pk(${xpubs[1]}/99/<0;1>/*)})`,
};

function theirs(descriptor, change, index) {
  try {
    return new Output({ descriptor, change, index }).getAddress();
  } catch (error) {
    if (/not sane/.test(error.message)) return undefined;
    throw error;
  }
}

function ours(descriptor, change, index) {
  try {
    return tutti(["address", "--descriptor", descriptor, "--change", `${change}`, "--index", `${index}`]).address;
  } catch (error) {
    if (/anyone could spend|malleable|no transaction meets both/.test(error.stdout + error.stderr)) return undefined;
    throw error;
  }
}

for (const [name, form] of Object.entries(forms)) {
  test(`${name}: both refuse the same scripts, and derive the same addresses`, (t) => {
    let refused = 0;
    for (let agreed = 0; agreed < wallets; ) {
      const [descriptor, change, index] = [form(), below(2), below(1000)];
      // A descriptor without a key has no range, and one with a single fragment shows little.
      if ((descriptor.match(/xpub/g) ?? []).length < (name === "tr" ? 4 : 2)) continue;
      const address = theirs(descriptor, change, index);
      assert.equal(ours(descriptor, change, index), address, descriptor);
      address ? agreed++ : refused++;
      assert.ok(refused < 20 * wallets, "nearly all are refused");
    }
    t.diagnostic(`${wallets} addresses and ${refused} refusals`);
  });
}
