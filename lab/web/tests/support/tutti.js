// Builds the tutti command, and has it serve or export the lab.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../../..", import.meta.url));
const buildTimeout = 600_000;

export const vectorFolder = resolve(process.env.TUTTI_VECTORS || join(root, "..", "shared", "vectors"));
export const haveVectors = ["bip327", "bip340"].every((suite) => existsSync(join(vectorFolder, suite)));

export class Tutti {
  folder = mkdtempSync(join(tmpdir(), "tutti-browser-"));
  binary = join(this.folder, process.platform === "win32" ? "tutti.exe" : "tutti");
  servers = [];

  build() {
    mkdirSync(join(this.folder, "empty"));
    execFileSync("go", ["build", "-o", this.binary, "./cmd/tutti"], {
      cwd: root,
      stdio: ["ignore", "ignore", "inherit"],
      timeout: buildTimeout,
    });
  }

  environment(withVectors) {
    const vectors = withVectors && haveVectors ? vectorFolder : join(this.folder, "empty");
    return { ...process.env, TUTTI_SOURCE: root, TUTTI_VECTORS: vectors };
  }

  /** Returns the page's address. */
  async serve({ withVectors }) {
    const server = spawn(this.binary, ["lab", "--no-open", "--listen", "127.0.0.1:0", "--json"], {
      env: this.environment(withVectors),
      stdio: ["ignore", "pipe", "pipe"],
    });
    this.servers.push(server);
    const closed = once(server, "close");
    const deadline = setTimeout(() => server.kill(), buildTimeout);
    let output = "";
    server.stderr.on("data", (text) => (output += text));
    try {
      for await (const line of createInterface({ input: server.stdout })) {
        const { event, url } = JSON.parse(line);
        if (event === "listening") return url;
        output += `${line}\n`;
      }
    } finally {
      clearTimeout(deadline);
    }
    await closed;
    throw new Error(`tutti lab ended without serving:\n${output}`);
  }

  /** Returns the folder that holds the static files. */
  export() {
    const folder = join(this.folder, "export");
    execFileSync(this.binary, ["lab", "--export", folder], {
      env: this.environment(true),
      stdio: "pipe",
      timeout: buildTimeout,
    });
    return folder;
  }

  async close() {
    await Promise.all(this.servers.map((server) => server.kill() && once(server, "exit")));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
