import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { Program, projectRoot } from "./processes.js";

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([key, v]) => [key, change(v)]));

/** A page whose blocks are used in order, in one folder. Console blocks have a line like "alice$ tutti keys" a person. */
export class Guide {
  /** Replaces placeholders. INVITE is what the first command of the same block prints. */
  words = {};
  dir = mkdtempSync(join(tmpdir(), "tutti-anvil-"));

  constructor(page, binary) {
    this.text = readFileSync(join(projectRoot, page), "utf8");
    this.blocks = [...this.text.matchAll(/```(\w+)\n(.*?)```/gs)];
    this.path = [dirname(binary), dirname(process.execPath), process.env.PATH].join(delimiter);
    symlinkSync(join(projectRoot, "interop/anvil/node_modules"), join(this.dir, "node_modules"));
    process.on("exit", () => rmSync(this.dir, { recursive: true }));
  }

  fill(text) {
    return text.replaceAll(/\b[A-Z][A-Z_0-9]+\b/g, (word) => this.words[word] ?? word);
  }

  #take(language) {
    const [, found, text] = this.blocks.shift();
    assert.equal(found, language);
    return text;
  }

  /** Writes the next block to a file, after a change if one is given. */
  save(language, name, change = (text) => text) {
    writeFileSync(join(this.dir, name), this.fill(change(this.#take(language))));
  }

  /** Starts a line in a person's shell, with --yes added to tutti. */
  shell(person, line) {
    const env = {
      ...process.env,
      PATH: this.path,
      TUTTI_HOME: join(this.dir, person),
      TUTTI_PASSPHRASE: "open sesame",
    };
    const exec = line.includes("&&") ? "" : "exec "; // so that a kill reaches a server
    const script = exec + this.fill(line).replaceAll(/\btutti /g, "tutti --yes ");
    return new Program("sh", ["-c", script], { cwd: this.dir, env, stdio: ["ignore", "pipe", "pipe"] });
  }

  /** Starts the next block, and returns each person's program. */
  async start() {
    const programs = {};
    for (const [, person, line] of this.#take("console").matchAll(/^(\w+)\$ +(.*)$/gm)) {
      if (line.includes("INVITE"))
        this.words.INVITE = await Object.values(programs)[0].prints(/(tutti1[a-z2-7]{40,})\s/);
      programs[person] = this.shell(person, line);
    }
    return programs;
  }

  /** Runs the next block, which must succeed, and returns each person's output. */
  async run() {
    const programs = await this.start();
    await Promise.all(Object.values(programs).map((program) => program.succeeds()));
    return mapValues(programs, ({ stdout }) => stdout.trim());
  }
}
