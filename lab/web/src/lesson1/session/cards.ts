import type { Outcome, Run, Signer } from "../../engine/api";
import { button } from "../../ui/controls";
import { type Child, h } from "../../ui/dom";
import { nameTag, signer } from "../../ui/people";
import { rich } from "../../ui/prose";
import { badge } from "../../ui/state";
import { copyable, facts, value } from "../../ui/value";
import type { View } from "./funnels";
import { Stage } from "./stages";

export interface Sabotage {
  kind: "flip" | "drop";
  signer: number;
}

interface Handles {
  sabotage: Sabotage | null;
  /** The signers whose secrets are on show. */
  revealed: Set<number>;
  onSabotage(sabotage: Sabotage | null): void;
  onReveal(signer: number): void;
}

/** The coefficient 1 reads better as a number than as 63 zeros and a one. */
export const coefficient = (hex: string) => value(/^0+1$/.test(hex) ? "1" : hex, "coefficient");

export function drawCards({ size, stage, run, outcome }: View, handles: Handles): Child {
  return Array.from({ length: size }, (_, i) => {
    const person = signer(i);
    const data = stage >= Stage.keys ? run?.signers[i] : undefined;
    const check = stage >= Stage.partials ? outcome?.checks[i] : undefined;
    return h(
      "article",
      { class: `card signer ${person.colour}`, "data-signer": person.name },
      h("header", {}, h("h4", {}, nameTag(person)), standing(check, outcome?.accused.includes(i) === true)),
      data
        ? [
            publicValues(data, person.name, stage, check, rightSide(run)),
            handles.revealed.has(i) && secrets(data, stage),
            actions(i, stage, handles),
          ]
        : h("p", { class: "note" }, "No key yet."),
    );
  });
}

type Check = Outcome["checks"][number] | undefined;

function standing(check: Check, accused: boolean): Child {
  if (check === null) return badge("neutral", "Absent");
  return check && (accused || !check.valid ? badge("invalid", "Accused") : badge("valid", "Sides agree"));
}

/** The signs follow the run, so that the equation is true as written. */
function rightSide(run: Run | null): string {
  return `${run?.nonceNegated ? "−(Rᵢ₁ + b·Rᵢ₂)" : "Rᵢ₁ + b·Rᵢ₂"} ${run?.keyNegated ? "−" : "+"} e·aᵢ·Pᵢ`;
}

function publicValues(data: Signer, name: string, stage: number, check: Check, right: string): Child {
  return [
    facts(
      [rich("Key `Pᵢ`"), copyable(data.publicKey, `${name}’s key`)],
      stage >= Stage.groupKey && [rich("Weight `aᵢ`"), coefficient(data.coefficient)],
      stage >= Stage.nonces && ["Nonces", data.publicNonces.map((nonce) => value(nonce, "nonce"))],
      !!check && [rich("Partial `sᵢ`"), value(check.partial, "partial")],
    ),
    check &&
      h(
        "div",
        { class: "equation" },
        facts(
          [rich("`sᵢ·G`"), value(check.left, "left")],
          [rich(`${check.valid ? "=" : "≠"} \`${right}\``), value(check.right, "right")],
        ),
      ),
  ];
}

function secrets(data: Signer, stage: number): HTMLElement {
  return h(
    "div",
    { class: "secrets" },
    facts(
      [rich("Secret `xᵢ`"), value(data.secret, "secret")],
      stage >= Stage.nonces && [
        rich("Secret `kᵢ₁`, `kᵢ₂`"),
        data.secretNonces.map((nonce) => value(nonce, "secret nonce")),
      ],
    ),
  );
}

function actions(index: number, stage: number, { sabotage, revealed, onSabotage, onReveal }: Handles): HTMLElement {
  const press = (action: string, text: string, pressed: boolean, onclick: () => void) => {
    const control = button(
      `${action} ${index}`,
      [text, h("span", { class: "unseen" }, ` (${signer(index).name})`)],
      onclick,
      "quiet",
    );
    control.setAttribute("aria-pressed", String(pressed));
    return control;
  };
  const harm = (kind: Sabotage["kind"], text: string) => {
    const active = sabotage?.kind === kind && sabotage.signer === index;
    return press(kind, text, active, () => onSabotage(active ? null : { kind, signer: index }));
  };
  return h(
    "footer",
    {},
    press("secrets", "Secrets", revealed.has(index), () => onReveal(index)),
    stage >= Stage.partials && [harm("flip", "Flip a bit"), harm("drop", "Drop")],
  );
}
