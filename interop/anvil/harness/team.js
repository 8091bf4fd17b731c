// Three signers in front of a fresh chain, set up by the commands of the Safe guide.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEther } from "viem";
import { accounts, Chain, deployer } from "./chain.js";
import { deployContracts, usdcUnits } from "./contracts.js";
import { Guide } from "./guide.js";
import { testkit } from "./processes.js";
import { Safe } from "./safe.js";

export const [supplier, stranger, coOwner] = accounts.slice(1).map(({ address }) => address);

async function makeAccount() {
  const guide = new Guide("docs/guides/safe.md", await testkit("build").succeeds());
  guide.words.RELAY = await (await guide.start()).relay.prints(/(nats:\/\/\S+)\s/);
  await guide.run();
  const { alice, bob } = await guide.run();
  guide.words.CALLER_KEY = alice;
  return { guide, account: bob };
}

async function makeChain() {
  const chain = await Chain.start();
  return { chain, ...(await deployContracts(chain)) };
}

/** The Safe has the account and a co-owner. `changePolicy` takes the guide's own, and returns the one to use. */
export async function startTeam({ safeThreshold, changePolicy }) {
  const [{ guide, account }, world] = await Promise.all([makeAccount(), makeChain()]);
  const { chain, usdc, weth, router, permit2 } = world;
  const safe = await Safe.create(chain, world, [account, coOwner], safeThreshold);
  for (const to of [account, safe.address]) {
    await chain.send(deployer, { to, value: parseEther("100") });
    await chain.send(deployer, usdc.mint(to, usdcUnits(1_000_000)));
  }
  const named = { USDC_TOKEN: usdc, WETH_TOKEN: weth, ROUTER: router, PERMIT2: permit2, SAFE: safe };
  for (const [word, { address }] of Object.entries(named)) guide.words[word] = address;
  Object.assign(guide.words, { SUPPLIER: supplier, NODE: chain.url });

  guide.save("toml", "tutti.toml", changePolicy);
  guide.save("toml", "port.toml");
  await guide.run();
  const signers = await guide.start();
  await Promise.all(Object.values(signers).map((signer) => ready(signer)));
  const port = await signers.alice.prints(/Ethereum.*?(http:\/\/[\d.:]+)\D/);
  guide.words.WALLET = `${port}/${readFileSync(join(guide.dir, "rpc-token.txt"), "utf8").trim()}`;
  return { ...world, guide, account, safe, url: guide.words.WALLET };
}

async function ready(signer) {
  const url = await signer.prints(/(http:\/\/[\d.:]+)\D/);
  while (!(await fetch(`${url}/readyz`)).ok) await new Promise((resolve) => setTimeout(resolve, 50));
}
