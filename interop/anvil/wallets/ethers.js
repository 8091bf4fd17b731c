import { Contract, ContractFactory, JsonRpcProvider } from "ethers";

/** Uses ethers as its manual says. Each method that sends waits for the receipt. */
export async function ethersWallet(url) {
  const provider = new JsonRpcProvider(url, undefined, { pollingInterval: 50 });
  const signer = await provider.getSigner();
  const send = async (transaction) => (await signer.sendTransaction(transaction)).wait();
  return {
    provider,
    address: signer.address,
    send,
    request: (method, ...params) => provider.send(method, params),
    write: async ({ address, abi }, name, ...args) => (await new Contract(address, abi, signer)[name](...args)).wait(),
    async deploy({ abi, bytecode }, ...args) {
      const deployed = await new ContractFactory(abi, bytecode, signer).deploy(...args);
      return (await deployed.waitForDeployment()).getAddress();
    },
    delegate: async (address) =>
      send({ to: signer, authorizationList: [await signer.populateAuthorization({ address })] }),
    signTransaction: async (transaction) => signer.signTransaction(await signer.populateTransaction(transaction)),
    signTypedData: ({ domain, types, message }) => signer.signTypedData(domain, types, message),
    signMessage: (message) => signer.signMessage(message),
  };
}
