import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const projectRoot = fileURLToPath(new URL("../../..", import.meta.url));

const running = new Set();

/** Ends what this process has started, which would otherwise keep it alive. */
export function stopAll() {
  const exits = [...running].map((child) => new Promise((resolve) => child.once("exit", resolve)));
  for (const child of running) child.kill("SIGKILL");
  return Promise.all(exits);
}
process.on("exit", stopAll);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** A running program. */
export class Program {
  stdout = "";
  stderr = "";

  constructor(command, args, options) {
    const child = spawn(command, args, options);
    running.add(child);
    child.once("exit", () => running.delete(child));
    child.stdout.on("data", (text) => (this.stdout += text));
    child.stderr.on("data", (text) => (this.stderr += text));
    this.child = child;
    this.lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    this.closed = new Promise((resolve) => child.once("close", resolve));
  }

  async nextLine() {
    const { value, done } = await this.lines.next();
    if (done) throw await this.#failure();
    return value;
  }

  /** Waits until either stream has a match, and returns its first group. */
  async prints(pattern) {
    for (let ended = false; ; ) {
      const match = pattern.exec(this.stdout) ?? pattern.exec(this.stderr);
      if (match) return match[1];
      if (ended) throw await this.#failure();
      ended = await Promise.race([this.closed.then(() => true), new Promise((resolve) => setTimeout(resolve, 10))]);
    }
  }

  /** Waits for the end, and returns the standard output. */
  async succeeds() {
    if ((await this.closed) !== 0) throw await this.#failure();
    return this.stdout.trim();
  }

  async #failure() {
    return new Error(`${this.child.spawnargs.join(" ")}: exit code ${await this.closed}\n${this.stderr}`);
  }
}

/** Runs one of the Go programs in internal/testkit. */
export const testkit = (name, ...args) =>
  new Program("go", ["run", `./internal/testkit/${name}`, ...args], { cwd: projectRoot });
