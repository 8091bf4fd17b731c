import { createWalletClient, getAddress, http, publicActions } from "viem";
import { localhost } from "../node_modules/viem/_esm/chains/definitions/localhost.js";

/** Uses viem as its manual says. Each method that sends waits for the receipt. */
export async function viemWallet(url) {
  const options = { chain: localhost, transport: http(url), pollingInterval: 50 };
  const [account] = await createWalletClient(options).getAddresses();
  const client = createWalletClient({ ...options, account }).extend(publicActions);
  const mined = async (hash) => client.waitForTransactionReceipt({ hash: await hash });
  const send = (transaction) => mined(client.sendTransaction(transaction));
  return {
    address: account,
    send,
    request: (method, ...params) => client.request({ method, params }),
    write: ({ address, abi }, functionName, ...args) =>
      mined(client.writeContract({ address, abi, functionName, args })),
    deploy: async ({ abi, bytecode }, ...args) =>
      getAddress((await mined(client.deployContract({ abi, bytecode, args }))).contractAddress),
    delegate: async (address) =>
      send({ to: account, authorizationList: [await client.prepareAuthorization({ address, executor: "self" })] }),
    signTransaction: async (transaction) => client.signTransaction(await client.prepareTransactionRequest(transaction)),
    signTypedData: (typed) => client.signTypedData({ ...typed, primaryType: Object.keys(typed.types)[0] }),
    signMessage: (message) => client.signMessage({ message }),
  };
}
