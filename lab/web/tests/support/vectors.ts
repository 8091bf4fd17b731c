import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "./fixtures";
import { expectVerdict, verdict } from "./lab";
import { haveVectors, vectorFolder } from "./tutti.js";

export function needVectors() {
  const why = `no test vectors in ${vectorFolder}; see "tutti vectors fetch" and TUTTI_VECTORS`;
  if (!haveVectors && process.env.CI === "true") throw new Error(why);
  test.skip(!haveVectors, why);
}

export const vectorFile = (path) => readFileSync(join(vectorFolder, path));
export const vectorJson = (path) => JSON.parse(vectorFile(path).toString());

export const vectorPaths = () => [
  ...readdirSync(join(vectorFolder, "bip327"))
    .filter((name) => name.endsWith(".json"))
    .map((name) => `bip327/${name}`),
  "bip340/test-vectors.csv",
];

export const upload = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

/** Every file, for the picker, after edit has had its say. */
export const uploads = (edit = (content, _path) => content) =>
  vectorPaths().map((path) => upload(basename(path), edit(vectorFile(path), path)));

/** As uploads, with one JSON file changed in place. */
export const uploadsWith = (changed, change) =>
  uploads((content, path) => {
    if (path !== changed) return content;
    const file = vectorJson(path);
    change(file);
    return JSON.stringify(file);
  });

export const caseRow = (page, ...address) => page.locator(`[data-case="${address.join(" · ")}"]`);

export async function expectAllPassed(page) {
  await expectVerdict(page, "bip327", "valid");
  await expectVerdict(page, "bip340", "valid");
  await expect(verdict(page, "bip327")).toContainText("56 of 56");
  await expect(page.locator('[data-case^="bip327/"] .badge[data-kind=valid]')).toHaveCount(56);
}
