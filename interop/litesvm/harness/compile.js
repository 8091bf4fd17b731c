// Puts instructions into a transaction of a random version, with random fees and lookups.
import * as kit from "@solana/kit";
import { getSetComputeUnitLimitInstruction, getSetComputeUnitPriceInstruction } from "@solana-program/compute-budget";

function withBudget(dice, message) {
  const price = getSetComputeUnitPriceInstruction({ microLamports: dice.amount(30) });
  const limit = getSetComputeUnitLimitInstruction({ units: 400_000 + dice.below(2_000_000) });
  const settings = dice.pick([], [price], [limit], [price, limit]);
  const configured =
    message.version === 1
      ? kit.setTransactionMessageConfig(
          {
            computeUnitLimit: 1_000_000,
            loadedAccountsDataSizeLimit: 1 << 24,
            ...dice.pick({}, { priorityFeeLamports: dice.amount(30) }),
            ...dice.pick({}, { heapSize: 1024 * (32 + dice.below(225)) }),
          },
          message,
        )
      : message;
  return kit.appendTransactionMessageInstructions(settings, configured);
}

/** Writes an active table with no authority. */
function saveTable(svm, address, entries) {
  const head = Buffer.alloc(56);
  head.writeUInt32LE(1);
  head.fill(0xff, 4, 12);
  const data = Buffer.concat([head, ...entries.map((entry) => kit.getAddressEncoder().encode(entry))]);
  const programAddress = "AddressLookupTab1e1111111111111111111111111";
  svm.setAccount({ address, data, programAddress, lamports: 10n ** 9n, executable: false, space: BigInt(data.length) });
}

/** Returns the transaction with everyone else's signatures, and the entries of its table. */
export async function compile({ svm, dice, key, table }, instructions, { blockhash, loads = true }) {
  const version = dice.pick("legacy", 0, 1);
  let message = kit.pipe(
    kit.createTransactionMessage({ version }),
    (m) => kit.setTransactionMessageFeePayerSigner(key, m),
    (m) => kit.setTransactionMessageLifetimeUsingBlockhash({ blockhash: blockhash ?? svm.latestBlockhash() }, m),
    (m) => kit.appendTransactionMessageInstructions(instructions, m),
    (m) => withBudget(dice, m),
  );
  const accounts = instructions.flatMap((instruction) => instruction.accounts ?? []);
  const fixed = [...accounts.filter((a) => a.signer).map((a) => a.address), key.address];
  const entries = accounts.map((a) => a.address).filter((a) => !fixed.includes(a) && dice.pick(true, false));
  if (version === 0 && loads && entries.length > 0) {
    saveTable(svm, table, entries);
    message = kit.compressTransactionMessageUsingAddressLookupTables(message, { [table]: entries });
  }
  return { transaction: await kit.partiallySignTransactionMessageWithSigners(message), entries };
}
