/** Whether a sweep tries its case of this index: all do in .ci/long, and otherwise a seeded few. */
export const sampled = (index, every) =>
  Boolean(process.env.TUTTI_LONG) || (index + Number(process.env.TUTTI_SEED ?? 0)) % every === 0;
