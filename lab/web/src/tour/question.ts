import type { Prediction, Question } from "../shell/lesson";
import { button } from "../ui/controls";
import { h } from "../ui/dom";
import { rich } from "../ui/prose";
import { verdict } from "../ui/state";

export function mark(question: Question, chosen: number): HTMLElement {
  const right = chosen === question.answer;
  const headline = right ? "Right" : `Not quite. The answer: ${question.options[question.answer]}`;
  return verdict(question.id, right ? "valid" : "invalid", headline, h("p", {}, rich(question.reason)));
}

/** A prediction is open, then committed, and marked only after its experiment. */
export function drawPrediction(
  prediction: Prediction,
  chosen: number | undefined,
  marked: boolean,
  commit: (option: number) => void,
) {
  const said = chosen === undefined ? undefined : prediction.options[chosen];
  const options = () => prediction.options.map((option, i) => button(`predict ${i}`, option, () => commit(i)));
  return h(
    "div",
    { class: "prediction", role: "group", "aria-label": "Prediction", "data-prediction": prediction.id },
    h("p", {}, h("strong", {}, "Predict: "), rich(prediction.text)),
    chosen === undefined || said === undefined
      ? h("div", { class: "options" }, options())
      : [
          h("p", { class: "note" }, `You said: ${said}.`, !marked && " The experiment will tell."),
          marked && mark(prediction, chosen),
        ],
  );
}
