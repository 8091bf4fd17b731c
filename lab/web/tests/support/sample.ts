/** Whether a sweep tries its case of this index: all do in .ci/long, and otherwise a seeded few. */
export const sampled = (index, every) =>
  Boolean(process.env.TUTTI_LONG) || (index + Number(process.env.TUTTI_SEED ?? 0)) % every === 0;

/** The cases that a sweep tries: unless told otherwise, a sample has just one. */
export const sample = (cases, every = cases.length) => cases.filter((_, index) => sampled(index, every));
