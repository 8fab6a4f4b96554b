import { verdicts, type Verdict } from "./protocol";

/** How each verdict is shown. The colours are those of the theme. */
export const looks: Record<Verdict, { icon: string; color?: string; words: string }> = {
  fails: { icon: "error", color: "problemsErrorIcon.foreground", words: "fails" },
  mayFail: { icon: "warning", color: "problemsWarningIcon.foreground", words: "may fail" },
  pending: { icon: "ellipsis", words: "being checked" },
  incomplete: { icon: "question", color: "problemsInfoIcon.foreground", words: "partly checked" },
  passes: { icon: "pass", color: "testing.iconPassed", words: "passes" },
};

export function worstOf(plans: { verdict: Verdict }[]): Verdict {
  return verdicts.find((verdict) => plans.some((plan) => plan.verdict === verdict)) ?? "passes";
}

/** Counts the plans that have the worst verdict, as in "2 of 9 plans fail". */
export function tally(plans: { verdict: Verdict }[]): string {
  const worst = worstOf(plans);
  const count = plans.filter((plan) => plan.verdict === worst).length;
  const { words } = looks[worst];
  const predicate = count === 1 ? words : words.replace("fails", "fail").replace("passes", "pass");
  if (plans.length <= 1) {
    return plans.length === 0 ? "No plans" : `Plan ${words}`;
  }
  return `${count === plans.length ? "All" : `${String(count)} of`} ${String(plans.length)} plans ${predicate}`;
}
