// Uniswap V2's swaps. The router's own quote says what each one takes and pays.
import { forever } from "../harness/chain.js";
import { balance, coin } from "./ledger.js";

function route({ dice, tokens, weth }, paysCoin, getsCoin) {
  if (!paysCoin && !getsCoin) return dice.shuffled(tokens).slice(dice.below(2));
  const path = [weth, ...dice.some(tokens.filter((token) => token !== weth))];
  return paysCoin ? path : path.reverse();
}

async function swap(name, scene) {
  const { chain, dice, router, usdc, weth, people } = scene;
  const paysCoin = /^swap(Exact)?ETH/.test(name);
  const getsCoin = /For(Exact)?ETH/.test(name);
  const isExactInput = name.startsWith("swapExact");
  const path = route(scene, paysCoin, getsCoin).map(({ address }) => address);
  // Smaller amounts would round to nothing on the way.
  const exact = (dice.amount(20) + 10n) * (path.at(isExactInput ? 0 : -1) === usdc.address ? 1n : 10n ** 12n);
  const quote = await chain.read(router, isExactInput ? "getAmountsOut" : "getAmountsIn", exact, path);
  const [taken, paid] = [quote[0], quote.at(-1)];
  const unspent = isExactInput ? 0n : dice.amount();
  const bounds = isExactInput ? [taken, paid / dice.amount(4)] : [paid, taken + unspent];
  const stated = paysCoin ? [bounds[isExactInput ? 1 : 0]] : bounds;
  return {
    call: { ...router[name](...stated, path, dice.pick(...people), forever), value: paysCoin ? taken + unspent : 0n },
    exchange: { asset: getsCoin ? coin : path.at(-1), amount: paid, unspent },
    besides: [[balance(weth.address, coin), (paysCoin ? taken : 0n) - (getsCoin ? paid : 0n)]],
  };
}

/** Has every swap in the router's ABI. */
export function swaps(router) {
  const names = router.abi.map(({ name }) => name).filter((name) => name?.startsWith("swap"));
  return Object.fromEntries(names.map((name) => [`Uniswap V2 ${name}`, (scene) => swap(name, scene)]));
}
