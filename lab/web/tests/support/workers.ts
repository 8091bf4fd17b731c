/**
 * Lets change edit every reply to one method on its way from a worker to the page.
 * change runs in the page, so it can use nothing from around it.
 */
export const tamper = (page, method, change) =>
  page.addInitScript(`(${interceptReplies})(${JSON.stringify(method)}, ${change})`);

function interceptReplies(method, change) {
  window.Worker = class extends Worker {
    constructor(address) {
      super(address);
      const [ids, post] = [new Set(), this.postMessage.bind(this)];
      this.postMessage = (message) => {
        if (message.method === method) ids.add(message.id);
        post(message);
      };
      this.addEventListener("message", ({ data }) => {
        if (!ids.has(data.id)) return;
        const reply = JSON.parse(data.reply);
        change(reply);
        data.reply = JSON.stringify(reply);
      });
    }
  };
}

export async function modulesReady(page) {
  await page.locator("html[data-lesson1=ready][data-verifier=ready]").waitFor({ state: "attached" });
}

/** Returns a function that counts the draws of randomness since now, in the page and its workers. */
export async function countRandomness(page) {
  await modulesReady(page);
  const everywhere = (work) => Promise.all([page, ...page.workers()].map((scope) => scope.evaluate(work)));
  await everywhere(() => {
    const draw = crypto.getRandomValues.bind(crypto);
    self.draws = 0;
    crypto.getRandomValues = (array) => {
      self.draws++;
      return draw(array);
    };
  });
  return async () => (await everywhere(() => self.draws)).reduce((a, b) => a + b);
}
