import type { Lesson1, Reply, Verifier } from "./api";
import type { FromWorker, ToWorker } from "./messages";

declare const WASM_FILES: Record<string, string>;

/** A refusal from Go. field names the argument that was at fault, if one was. */
export class EngineError extends Error {
  constructor(
    message: string,
    readonly field?: string,
  ) {
    super(message);
  }
}

/** Says what this browser lacks, or null if it can run the modules. */
export function missingFeature(): string | null {
  if (typeof WebAssembly !== "object") return "WebAssembly is not available in this browser";
  if (typeof Worker !== "function") return "Web workers are not available in this browser";
  try {
    crypto.getRandomValues(new Uint8Array(1));
  } catch {
    return "Secure randomness is not available in this browser";
  }
  return null;
}

type Methods<Api> = { [Name in keyof Api]: (args: never) => unknown };

/** A Go module in a worker of its own. After a failure, the next call starts it afresh. */
export class Module<Api extends Methods<Api>> {
  private worker: Worker | null = null;
  private readonly pending = new Map<number, { resolve(reply: string): void; reject(cause: Error): void }>();
  private nextId = 0;

  constructor(private readonly name: string) {}

  start(): Worker {
    if (this.worker) return this.worker;
    const missing = missingFeature();
    if (missing) throw new Error(`${missing}, so this experiment cannot run.`);
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    worker.onerror = (event) => {
      event.preventDefault();
      this.receive({ failure: event.message || "its worker did not start" });
    };
    worker.postMessage({ address: WASM_FILES[this.name] ?? this.name } satisfies ToWorker);
    this.worker = worker;
    this.show("loading");
    return worker;
  }

  async call<Name extends keyof Api & string>(
    method: Name,
    args: Parameters<Api[Name]>[0],
  ): Promise<ReturnType<Api[Name]>> {
    const id = this.nextId++;
    this.start().postMessage({ id, method, args: JSON.stringify(args) } satisfies ToWorker);
    const text = await new Promise<string>((resolve, reject) => this.pending.set(id, { resolve, reject }));
    const reply: Reply<ReturnType<Api[Name]>> = JSON.parse(text);
    if ("error" in reply) throw new EngineError(reply.error.message, reply.error.field);
    return reply.ok;
  }

  private receive(message: FromWorker): void {
    if ("ready" in message) {
      this.show("ready");
    } else if ("reply" in message) {
      this.pending.get(message.id)?.resolve(message.reply);
      this.pending.delete(message.id);
    } else {
      this.worker?.terminate();
      this.worker = null;
      this.show("failed");
      const cause = new Error(`The ${this.name} module could not run (${message.failure}). Try again.`);
      for (const { reject } of this.pending.values()) reject(cause);
      this.pending.clear();
    }
  }

  private show(state: "loading" | "ready" | "failed"): void {
    document.documentElement.dataset[this.name] = state;
  }
}

export const engine = new Module<Lesson1>("lesson1");
export const verifier = new Module<Verifier>("verifier");
