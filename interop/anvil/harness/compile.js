import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";

const require = createRequire(import.meta.url);
const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tutti", "solidity");

/** Reads a file of an installed package, whether or not the package exports it. */
export const packageFile = (path) => readFileSync(new URL(`../node_modules/${path}`, import.meta.url), "utf8");

/** Compiles a contract of this folder. Loading solc takes seconds, so the result is kept. */
export function compile(name) {
  const content = readFileSync(new URL(`${name}.sol`, import.meta.url), "utf8");
  const versions = JSON.stringify(require("../package.json").devDependencies);
  const file = join(cache, createHash("sha256").update(versions).update(content).digest("hex"));
  if (!existsSync(file)) {
    const settings = { outputSelection: { [name]: { [name]: ["abi", "evm.bytecode.object"] } } };
    const input = JSON.stringify({ language: "Solidity", sources: { [name]: { content } }, settings });
    const output = JSON.parse(require("solc").compile(input, { import: (path) => ({ contents: packageFile(path) }) }));
    assert.ok(output.contracts?.[name], JSON.stringify(output.errors));
    const { abi, evm } = output.contracts[name][name];
    mkdirSync(cache, { recursive: true });
    writeFileSync(`${file}.${process.pid}`, JSON.stringify({ abi, bytecode: evm.bytecode.object }));
    renameSync(`${file}.${process.pid}`, file);
  }
  return JSON.parse(readFileSync(file, "utf8"));
}
