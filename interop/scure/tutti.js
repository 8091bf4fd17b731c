import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

const dir = mkdtempSync(join(tmpdir(), "tutti-scure-"));
after(() => rmSync(dir, { recursive: true }));
const binary = join(dir, "tutti.exe");
execFileSync("go", ["build", "-o", binary, "./cmd/tutti"], { cwd: new URL("../..", import.meta.url) });

/** Runs a command, and returns its last event. */
export function tutti(args, input) {
  const env = { ...process.env, TUTTI_HOME: join(dir, "home"), TUTTI_PASSPHRASE: "open-sesame", XDG_RUNTIME_DIR: dir };
  const lines = execFileSync(binary, [...args, "--json", "--yes"], { env, input, encoding: "utf8", stdio: "pipe" });
  return JSON.parse(lines.trim().split("\n").at(-1));
}
