// The page's values, worked out again with @noble/curves. Everything is hex unless it is a Point.
import { createHash } from "node:crypto";
import { schnorr, secp256k1 } from "@noble/curves/secp256k1.js";

export const { Point } = secp256k1;
export const { Fn, BASE: G } = Point;

const bytes = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));

export const point = (hex) => Point.fromHex(hex.length === 64 ? `02${hex}` : hex);
export const scalar = (hex) => BigInt(`0x${hex}`);
export const word = (number) => number.toString(16).padStart(64, "0");
export const xOnly = (p) => word(p.toAffine().x);
export const sum = (points) => points.reduce((a, b) => a.add(b));
export const isOdd = (p) => p.toAffine().y % 2n === 1n;
export const publicKey = (secret) => G.multiply(scalar(secret)).toHex();

export const sha256 = (text) => createHash("sha256").update(text).digest("hex");
export const tagged = (tag, ...parts) =>
  Buffer.from(schnorr.utils.taggedHash(tag, ...parts.map(bytes))).toString("hex");
const hashToScalar = (tag, ...parts) => Fn.create(scalar(tagged(tag, ...parts)));

export const challenge = (r, key, digest) => hashToScalar("BIP0340/challenge", r, key, digest);

/** BIP-340. The lab signs the SHA-256 of a message. */
export const verifies = ({ key, signature, message = "", digest = sha256(message) }) =>
  schnorr.verify(bytes(signature), bytes(digest), bytes(key));

/** BIP-327's KeyAgg. */
export function keyAgg(keys) {
  const listHash = tagged("KeyAgg list", ...keys);
  const second = keys.find((key) => key !== keys[0]);
  const coefficients = keys.map((key) => (key === second ? 1n : hashToScalar("KeyAgg coefficient", listHash, key)));
  const terms = keys.map((key, i) => point(key).multiply(coefficients[i]));
  return { listHash, coefficients, terms, Q: sum(terms) };
}

/** BIP-327's session values, and the point that each signer's partial times G must equal. */
export function sessionValues(keys, noncePairs, digest) {
  const { Q, terms } = keyAgg(keys);
  const [R1, R2] = [0, 1].map((half) => sum(noncePairs.map((pair) => point(pair[half]))));
  const b = hashToScalar("MuSig/noncecoef", R1.toHex(), R2.toHex(), xOnly(Q), digest);
  const R = R1.add(R2.multiply(b));
  const e = challenge(xOnly(R), xOnly(Q), digest);
  const along = (whole, part) => (isOdd(whole) ? part.negate() : part);
  const sides = noncePairs.map(([first, second], i) =>
    along(R, point(first).add(point(second).multiply(b))).add(along(Q, terms[i].multiply(e))),
  );
  return { b, R, e, sides };
}

/** BIP-350's address for a Taproot output on a test network. */
export function testAddress(outputKey) {
  const groups = (number, count) =>
    Array.from({ length: count }, (_, i) => Number((number >> BigInt(5 * (count - 1 - i))) & 31n));
  const data = [1, ...groups(scalar(outputKey) << 4n, 52)];
  const prefix = [..."tb"].map((letter) => letter.charCodeAt(0));
  let check = 1;
  for (const group of [...prefix.map((c) => c >> 5), 0, ...prefix.map((c) => c & 31), ...data, 0, 0, 0, 0, 0, 0]) {
    const top = check >> 25;
    check = [0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3].reduce(
      (rest, term, bit) => ((top >> bit) & 1 ? rest ^ term : rest),
      ((check & 0x1ffffff) << 5) ^ group,
    );
  }
  const all = [...data, ...groups(BigInt(check ^ 0x2bc830a3), 6)];
  return `tb1${all.map((group) => "qpzry9x8gf2tvdw0s3jn54khce6mua7l"[group]).join("")}`;
}
