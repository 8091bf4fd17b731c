// The three ways in which vector files reach the page.
import type { VectorFile } from "../../engine/api";
import { EngineError, engine } from "../../engine/module";
import { isRecord, recall, remember } from "../../shell/storage";

const maxFileSize = 1 << 20;
const maxFiles = 64;
const downloadTimeout = 30_000;

export interface Entry {
  path: string;
  url: string;
  sha256: string;
  bundled: boolean;
}

async function get(address: string): Promise<Response> {
  const response = await fetch(address, { credentials: "omit", signal: AbortSignal.timeout(downloadTimeout) });
  if (!response.ok) throw new Error(`${address} answered with status ${response.status}.`);
  return response;
}

async function encode(name: string, content: Blob): Promise<VectorFile> {
  if (content.size > maxFileSize)
    throw new EngineError(`${name} is over 1 MiB, far more than any vector file`, "files");
  const bytes = new Uint8Array(await content.arrayBuffer());
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return { name, base64: btoa(binary) };
}

const getAll = (entries: Entry[], address: (entry: Entry) => string) =>
  Promise.all(entries.map(async (entry) => encode(entry.path, await (await get(address(entry))).blob())));

async function wrongSum(entries: Entry[], files: VectorFile[]): Promise<Entry | undefined> {
  const sums = await engine.call("vectors.sums", { files });
  return entries.find((entry, i) => entry.path !== files[i]?.name || entry.sha256 !== sums[i]);
}

let own: Promise<{ entries: Entry[]; bundled: VectorFile[] }> | undefined;

/** The manifest and the files that came with the page. They are fetched once, unless that fails. */
export function pageFiles() {
  own ??= (async () => {
    const { files: entries }: { files: Entry[] } = await (await get("vectors/manifest.json")).json();
    return {
      entries,
      bundled: await getAll(
        entries.filter((entry) => entry.bundled),
        (entry) => `vectors/${entry.path}`,
      ),
    };
  })();
  own.catch(() => {
    own = undefined;
  });
  return own;
}

const isFile = (file: unknown): file is VectorFile =>
  isRecord(file) && typeof file.name === "string" && typeof file.base64 === "string";

/** The files that an earlier download kept, or else those that came with the page. */
export async function atHand(entries: Entry[], bundled: VectorFile[]): Promise<VectorFile[]> {
  const kept = bundled.length < entries.length && recall("vectors");
  if (Array.isArray(kept) && kept.every(isFile)) {
    const damaged = await wrongSum(entries, kept).catch(() => true);
    if (!damaged) return kept;
  }
  return bundled;
}

/** The only request that the page ever makes to another host. */
export async function download(entries: Entry[]): Promise<{ files: VectorFile[]; kept: boolean }> {
  const files = await getAll(entries, (entry) => entry.url).catch((cause: Error) => {
    throw new EngineError(`the download failed: ${cause.message}`, "files");
  });
  const wrong = await wrongSum(entries, files);
  if (wrong) throw new EngineError(`${wrong.path} does not have its pinned SHA-256 sum, so nothing was kept`, "files");
  return { files, kept: remember("vectors", files) };
}

export function picked(files: File[]): Promise<VectorFile[]> {
  if (files.length > maxFiles) throw new EngineError(`choose at most ${maxFiles} files`, "files");
  return Promise.all(files.map((file) => encode(file.name, file)));
}
