"""How often a comparison is wrong about equal toolsets, and how often it finds a real gain.

    python -m benchmarks.verdict_simulation [--trials 4000] [--seed 1]

Each case has a chance of being routed right, and every reply is drawn afresh from it.
"""

import argparse
import random

from toolkit.lab.cases import Case
from toolkit.lab.comparison import Comparison
from toolkit.lab.results import Result, over_repeats

CASES = [Case(f"prompt {number}", "tool") for number in range(120)]
ATTEMPTS = [(Result(case, "missed_call"), Result(case, "correct", ("tool",))) for case in CASES]


def simulated_run(chances, repeats, rng):
    drawn = [
        [pair[rng.random() < chance] for _ in range(repeats)]
        for pair, chance in zip(ATTEMPTS, chances, strict=True)
    ]
    return [over_repeats(attempts) if repeats > 1 else attempts[0] for attempts in drawn]


def verdicts(before, after, repeats, trials, rng):
    """The share of each verdict, given each case's chances under the two toolsets."""
    found = [
        Comparison.of(simulated_run(before, repeats, rng), simulated_run(after, repeats, rng)).verdict
        for _ in range(trials)
    ]
    return {verdict: found.count(verdict) / trials for verdict in ("better", "worse", "unclear")}


def alike(chance):
    return [chance] * len(CASES)


def mixed(hard, easy=0.95):
    """Half of the cases are easy, and half are hard."""
    return [easy, hard] * (len(CASES) // 2)


# Replies are noisiest, and a gain is hardest to find, at around 50%.
EQUAL = {"all 50%": alike(0.5), "all 80%": alike(0.8), "95% and 40%": mixed(0.4)}
GAINS = {
    "all 40% to 60%": (alike(0.4), alike(0.6)),
    "all 60% to 80%": (alike(0.6), alike(0.8)),
    "hard half 30% to 70%": (mixed(0.3), mixed(0.7)),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    for repeats, trials in ((1, args.trials), (3, args.trials // 4)):
        print(f"{len(CASES)} cases, {repeats} replies a case, {trials} trials")
        for name, chances in EQUAL.items():
            wrong = 1 - verdicts(chances, chances, repeats, trials, rng)["unclear"]
            print(f"  equal, {name:<24} false verdicts {wrong:6.1%}  (at most 5%)")
        for name, (before, after) in GAINS.items():
            found = verdicts(before, after, repeats, trials, rng)["better"]
            print(f"  gain,  {name:<24} found          {found:6.1%}  (at least 80%)")


if __name__ == "__main__":
    main()
