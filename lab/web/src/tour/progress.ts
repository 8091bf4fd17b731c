import { isRecord, recall, remember } from "../shell/storage";

/** What a reload must not lose. It holds no key. */
export interface Progress {
  /** Counted from 0. */
  stop: number;
  completed: string[];
  /** The option chosen for each prediction, and those whose experiment has been seen since. */
  predictions: Record<string, number>;
  marked: string[];
}

export const freshProgress = (): Progress => ({ stop: 0, completed: [], predictions: {}, marked: [] });

const strings = (list: unknown) => (Array.isArray(list) ? list.filter((item) => typeof item === "string") : []);

export function loadProgress(lesson: string): Progress | null {
  const saved = recall(`tour/${lesson}`);
  if (!isRecord(saved) || typeof saved.stop !== "number") return null;
  const predictions: Progress["predictions"] = {};
  for (const [id, option] of Object.entries(isRecord(saved.predictions) ? saved.predictions : {})) {
    if (typeof option === "number") predictions[id] = option;
  }
  return { stop: saved.stop, completed: strings(saved.completed), predictions, marked: strings(saved.marked) };
}

export function saveProgress(lesson: string, progress: Progress | null): void {
  remember(`tour/${lesson}`, progress);
}
