import type { RogueScene, RogueTurn } from "../../engine/api";
import { engine } from "../../engine/module";
import { place } from "../../pictures/map";
import { outline, roomy } from "../../pictures/roomy";
import type { Exhibit, Lab, Scene } from "../../shell/lesson";
import { button, controls, field, form } from "../../ui/controls";
import { announce, h, refill } from "../../ui/dom";
import { formula, paragraphs } from "../../ui/prose";
import { reveal } from "../../ui/screen";
import { copyable, facts } from "../../ui/value";
import { drawChase, drawTheft, drawTurns, drawWalk } from "./views";

export const rogue: Exhibit = {
  id: "rogue",
  tab: "A rogue key",
  title: "Steal the group key",
  lede: "Suppose that the group key were the plain sum of all keys. Alice and Bob have announced theirs. Mallory goes last.",
  scenes,
  takeaway:
    "Whoever speaks last can choose a plain sum. Coefficients stop that, because a key cannot cancel a hash of itself.",
  next: {
    text: "The nonces are a sum as well, and someone speaks last there too.",
    label: "Steer the nonce",
    address: "#nonce",
  },
};

const message = "Pay everything to Mallory";

function scenes(lab: Lab): Scene[] {
  let scene: RogueScene | null = null;
  let turns: RogueTurn[] = [];
  const [walk, theft] = [h("div", { class: "map-frame" }), h("div", { class: "stack" })];
  const [chase, log, trial] = [
    h("div", { class: "map-frame" }),
    h("div", { class: "stack" }),
    h("div", { class: "pair" }),
  ];
  const key = field("The key that you announce", { class: "hex", placeholder: "02 or 03, then 64 hex digits" });
  const secret = field("The secret that you sign with", { class: "hex", placeholder: "64 hex digits" });

  async function renew(): Promise<RogueScene> {
    scene = await roomy(
      () => engine.call("rogue.scene", { message }),
      ({ attempt }) => outline(attempt.unweighted.walk.map(place)),
      60,
    );
    turns = [];
    refill(walk, drawWalk(scene, false));
    refill(chase, drawChase(scene, turns));
    for (const result of [theft, log, trial]) refill(result);
    return scene;
  }

  const withScene = (work: (scene: RogueScene) => Promise<void> | void) => () =>
    lab.run(async () => work(scene ?? (await renew())), { key, secret });
  const startOver = () => lab.run(async () => void (await renew()));

  const steal = withScene((scene) => {
    const { announced, unweighted } = scene.attempt;
    refill(walk, drawWalk(scene, true));
    refill(
      theft,
      facts(["She announces", copyable(announced, "rogue key")], ["She signs", h("q", {}, message)]),
      drawTheft("theft", "Plain sum", unweighted),
    );
    announce(
      unweighted.forged ? "Danger: her solo signature verifies under the group key." : "Her signature was rejected.",
    );
    lab.witnessed("rogue key");
  });

  const iterate = (times: number) =>
    withScene(async (scene) => {
      const from = turns.at(-1)?.wanted ?? scene.attempt.announced;
      const more = await engine.call("rogue.iterate", {
        honestKeys: scene.honestKeys,
        target: scene.target.point,
        from,
        turns: times,
      });
      await reveal(more, (batch) => {
        turns.push(...batch);
        refill(chase, drawChase(scene, turns));
      });
      refill(log, drawTurns(turns));
      announce(`${turns.length} tries so far. ${turns.some((turn) => turn.arrived) ? "One" : "None"} has arrived.`);
    });

  const fill = withScene((scene) => {
    key.input.value = scene.attempt.announced;
    secret.input.value = scene.attackerSecret;
  });

  const attempt = withScene(async ({ honestKeys }) => {
    refill(trial);
    const { unweighted, weighted } = await engine.call("rogue.try", {
      honestKeys,
      key: key.input.value,
      secret: secret.input.value,
      message,
    });
    refill(
      trial,
      drawTheft("unweighted", "Plain sum", unweighted),
      drawTheft("weighted", "With coefficients", weighted),
    );
    announce(
      `Plain sum: ${unweighted.forged ? "forged" : "rejected"}. With coefficients: ${weighted.forged ? "forged" : "rejected"}.`,
    );
  });

  startOver();
  const tryForm = form("Try it on both designs", "try", attempt, key.element, secret.element);
  tryForm.append(button("fill", "Fill in Mallory’s", fill, "quiet"));
  tryForm.classList.add("wide-fields");
  return [
    {
      id: "steal",
      figure: [
        h(
          "div",
          { class: "bench" },
          controls(
            button("steal", "Announce the rogue key", steal, "risky"),
            button("new keys", "New keys", startOver, "quiet"),
          ),
          walk,
        ),
        theft,
      ],
      prose: [
        paragraphs(
          "Mallory has an honest key `M`, whose secret she knows. But nobody makes her announce that one. She announces this instead:",
        ),
        formula("M − Alice − Bob"),
        paragraphs(
          "She does not know its secret, and she does not need to. It looks like any other key, so the others add it to theirs:",
        ),
        formula("Alice + Bob + (M − Alice − Bob) = M"),
      ],
      presets: { fresh: startOver },
    },
    {
      id: "chase",
      title: "Now with coefficients",
      prose: [
        paragraphs("Mallory can still solve for the key that would work:"),
        formula("(M − a₁·Alice − a₂·Bob) / a₃"),
        paragraphs(
          "But the coefficients are hashes of the list, and her key is in the list. Announcing the answer changes the question.",
        ),
      ],
      figure: [
        h(
          "div",
          { class: "bench" },
          controls(
            button("once", "Solve and announce", iterate(1), "risky"),
            button("many", "Try 40 more times", iterate(40)),
          ),
          chase,
        ),
        log,
      ],
    },
    {
      id: "try",
      title: "Your turn",
      prose: paragraphs(
        "Join Alice and Bob with any key that you like, and sign alone with any secret. Both designs get the same attempt.",
        "Start from Mallory’s values, and then change a digit. Never paste a secret that guards anything.",
      ),
      figure: [h("div", { class: "bench" }, tryForm), trial],
    },
  ];
}
