import { fileURLToPath } from "node:url";
import { median } from "./measure.js";

const html = `<!doctype html>
<script type="importmap">{"imports": {"@noble/": "/yardstick/@noble/"}}</script>
<script type="module">
  import { schnorr } from "@noble/curves/secp256k1.js";
  window.schnorr = schnorr;
</script>`;

/** Runs in the page. Batches make up for its coarse clock, and the first ones warm up the compiler. */
function timeBatches() {
  const [warmUp, batches, size] = [5, 9, 20];
  const signed = Array.from({ length: size }, () => {
    const { secretKey, publicKey } = schnorr.keygen();
    const message = crypto.getRandomValues(new Uint8Array(32));
    return [schnorr.sign(message, secretKey), message, publicKey];
  });
  const times = Array.from({ length: warmUp + batches }, () => {
    const start = performance.now();
    if (!signed.every((args) => schnorr.verify(...args))) throw new Error("the yardstick rejects its own signature");
    return (performance.now() - start) / size;
  });
  return times.slice(warmUp);
}

/** The milliseconds that one BIP-340 verification by @noble/curves takes in this browser. */
export async function timeVerification(page) {
  await page.route("**/yardstick/**", (route) => {
    const [, file] = route.request().url().split("/yardstick/");
    if (!file) return route.fulfill({ contentType: "text/html", body: html });
    return route.fulfill({ path: fileURLToPath(new URL(`../node_modules/${file}`, import.meta.url)) });
  });
  await page.goto("yardstick/");
  return median(await page.evaluate(timeBatches));
}
