// Permit2's typed data, from Uniswap's own SDK.
import { createRequire } from "node:module";
import { chainId } from "./chain.js";

// The SDK's ES module does not load in Node.
const sdk = createRequire(import.meta.url)("@uniswap/permit2-sdk");

export const permit2Address = sdk.permit2Address(chainId);

const typed = ({ domain, types, values }) => ({ domain, types, message: values });

/** A PermitSingle or a PermitBatch. */
export const allowancePermit = (permit) => typed(sdk.AllowanceTransfer.getPermitData(permit, permit2Address, chainId));

/** A PermitTransferFrom, or its batch or witness form. */
export const transferPermit = (permit, witness) =>
  typed(sdk.SignatureTransfer.getPermitData(permit, permit2Address, chainId, witness));
