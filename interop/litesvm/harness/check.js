import assert from "node:assert/strict";

const sum = (items, of) => items.reduce((total, item) => total + of(item), 0n);

/** Compares the accounts before and after a transaction with the effects and the fee that were shown. */
export function checkLosses({ key, before, after, effects, fee }) {
  const isKeys = (holding) => holding.holders.every((holder) => holder === key);
  const lost = (of) => sum(before.filter(isKeys), of) - sum(after.filter(isKeys), of);
  const amountOf = (matches) => sum(effects.filter(matches), (e) => e.Amount);
  const isSOL = (e) => e.Action === "transfer" && e.Asset === "";
  const handovers = effects.filter((e) => e.Action === "handover");

  const [was, is] = [before, after].map((all) => all.find((holding) => holding.address === key));
  assert(was.lamports - is.lamports <= fee + amountOf(isSOL), "the wallet has lost more than was shown");

  if (handovers.length === 0) {
    assert(lost((h) => h.lamports) <= fee + amountOf((e) => isSOL(e) && !e.Own), "SOL has left the key's control");
    for (const { mint, address } of before.filter((h) => h.mint && isKeys(h))) {
      const isOfMint = (e) => e.Action === "transfer" && [mint, `unknown-mint:${address}`].includes(e.Asset);
      assert(lost((h) => (h.mint === mint ? h.amount : 0n)) <= amountOf(isOfMint), "tokens have left");
    }
  }

  const handsTo = (holder) => handovers.some((e) => e.To === holder || e.To === "");
  after.forEach((now, i) => {
    const earlier = before[i];
    const others = now.holders.filter((holder) => holder !== key);
    if (isKeys(earlier) && earlier.lamports > 0n && now.lamports > 0n) {
      assert(others.every(handsTo), `${now.address} has gone to ${others}, who are not named`);
    }
    if (others.length > 0 && (now.lamports > earlier.lamports || now.amount > earlier.amount)) {
      const isNamed = effects.some((e) => e.To === now.address && !e.Own) || others.every(handsTo);
      assert(isNamed, `${now.address} has gained, and is not named`);
    }
    if (isKeys(now) && now.delegate && now.delegatedAmount > (earlier.delegatedAmount ?? 0n)) {
      assert(now.delegatedAmount <= amountOf((e) => e.Action === "approval" && e.To === now.delegate), "an approval");
    }
  });
}
