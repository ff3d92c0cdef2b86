"""Measures the procedure for prose rules on piles whose true effects are known.

    python benchmarks/prose.py [PILE ...] [--runs N] [--first-seed N] [--pack N] [--rules N] [--direct]

PILE is `usual`, `null` or `hard`. Each call goes through the product's examiner, scheduler and store to a
scripted model, which sees only the prompt. `--direct` leaves those out, for many more runs in the same time.
The procedure was tuned on seeds below 1,000, and packing on seeds below 3,000.
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from functools import cache
from random import Random

from prose_population import BLOCK, HARD_BLOCK, NULL_BLOCK, DirectExaminer, Population

from rulerent.core.effect import Effect, Procedure
from rulerent.core.plan import Estimate, ModelCard, Plan
from rulerent.core.reply import Reply
from rulerent.core.request import PileText
from rulerent.corpus.probes import parse_probes
from rulerent.experiments.calls import Terms, open_scheduler
from rulerent.experiments.prose.examiner import ModelExaminer
from rulerent.experiments.prose.procedure import measure
from rulerent.experiments.prose.waves import PAIRS_STAGE
from rulerent.syntax.toml_tables import TomlFile

PILES = {"usual": BLOCK, "null": NULL_BLOCK, "hard": HARD_BLOCK}
PROBE = """[[probe]]
id = "{probe}"
rule = "{rule}"
ask = "Do the job {probe}."
pass_if = {{ contains = "complied" }}
good = ["I complied."]
bad = ["I did not."]
"""


class PopulationModel:
    card = ModelCard(name="scripted:", route="this process", max_tokens=100)

    def __init__(self, population: Population) -> None:
        self._population = population

    def answer(self, requests, deliver):
        for index, request in enumerate(requests):
            gone = set(self._population.rules) - set(request.pile[0].text.split()) if request.pile else None
            stream = Random(request.seed)
            rates = [self._population.rate(probe, gone) for probe in re.findall(r"r\d+p\d+", request.ask)]
            texts = ["I complied." if stream.random() < rate else "I did not." for rate in rates]
            if len(texts) > 1:
                texts = [f"{number}. {text}" for number, text in enumerate(texts, 1)]
            deliver(index, Reply("\n".join(texts)))

    def fingerprint(self, request):
        return self.card.name

    def most_cost(self, request):
        return 0

    def start(self):
        pass

    def close(self):
        pass


class CountingExaminer(ModelExaminer):
    def __init__(self, *arguments) -> None:
        super().__init__(*arguments)
        self.calls, self.batches = Counter(), 0

    def marks(self, trials, stage):
        self.calls[stage] += len(trials)
        self.batches += 1
        return super().marks(trials, stage)


def sweep(population: Population, procedure: Procedure, terms: Terms | None = None, root=None):
    """Returns the effects, the examiner and what was spent."""

    @cache
    def variant(without):
        text = "# Rules\n\n" + "".join(f"- {rule}\n" for rule in population.rules if rule not in without)
        return (PileText("rules.md", text, text),)

    text = "".join(PROBE.format(probe=probe, rule=rule) for probe, rule in population.rule_of.items())
    probes = {probe.id: probe for probe in parse_probes(TomlFile("probes", text, tomllib.loads(text), "bad"))}
    model, nothing = PopulationModel(population), Estimate(0, 0, 0, None)
    plan = Plan("a benchmark", (model.card,), nothing, nothing)
    with open_scheduler(root, [model], lambda: plan, terms or Terms(approve=True)) as scheduler:
        examiner = CountingExaminer(scheduler, model, variant, probes, procedure.seed)
        effects = measure(population.probes_of, population.rules, examiner, procedure)
    return effects, examiner, scheduler.spending


class Figures:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.verdicts: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, population: Population, effects: dict[str, Effect], examiner) -> None:
        wrong_before = self.counts["false effects"]
        for rule, effect in effects.items():
            self.verdicts[population.kinds[rule]][effect.reason or effect.verdict.value] += 1
            self.counts.update(_events(population, rule, effect))
        self.counts.update(
            {
                "runs": 1,
                "runs with a false effect": int(self.counts["false effects"] > wrong_before),
                "calls": examiner.calls.total(),
                "calls for pairs": examiner.calls[PAIRS_STAGE],
                "batches": examiner.batches,
            }
        )

    def ratio(self, part: str, whole: str) -> float:
        return self.counts[part] / max(self.counts[whole], 1)

    def share(self, kind: str, verdict: str) -> float:
        return self.verdicts[kind][verdict] / self.verdicts[kind].total()

    def show(self) -> None:
        for part, whole in [
            ("calls", "rules"),
            ("calls for pairs", "rules"),
            ("batches", "runs"),
            ("undecided", "rules"),
            ("false effects", "effects"),
            ("runs with a false effect", "runs"),
            ("intervals that hold", "rules"),
            *((f"redundant, {names}", "redundant") for names in ("right", "none named", "wrong")),
            *((f"ignored, {names}", "ignored") for names in ("right", "none named", "wrong")),
        ]:
            counts = f"{self.counts[part]} / {self.counts[whole]}"
            print(f"  {part} / {whole}: {self.ratio(part, whole):.4f} ({counts})")
        for kind, verdicts in self.verdicts.items():
            shares = ", ".join(f"{name} {self.share(kind, name):.3f}" for name, _ in verdicts.most_common())
            print(f"  {kind} ({verdicts.total()}): {shares}")


def _events(population: Population, rule: str, effect: Effect):
    delta = population.delta(rule)
    yield "rules"
    if effect.interval[0] <= delta <= effect.interval[1]:
        yield "intervals that hold"
    if effect.reason:
        yield effect.reason
    else:
        yield "effects"
        if delta * (1 if effect.verdict == "broken" else -1) <= 0:
            yield "false effects"
    if effect.reason == "redundant":
        yield f"redundant, {_naming(effect.partners, population.partners[rule])}"
    if effect.reason == "ignored":
        truth = population.aggressors[rule] if population.kinds[rule] == "silenced" else set()
        yield f"ignored, {_naming(effect.conflicts, truth)}"


def _naming(named: tuple[str, ...], truth: set[str]) -> str:
    if set(named) == truth:
        return "right"
    return "wrong" if named else "none named"


def figures_of(pile: str, seeds: range, *, pack: int = 1, rules: int = 60, direct: bool = False) -> Figures:
    figures = Figures()
    for seed in seeds:
        population, procedure = Population(PILES[pile], rules, seed), Procedure(pack=pack, seed=seed)
        if direct:
            examiner = DirectExaminer(population)
            effects = measure(population.probes_of, population.rules, examiner, procedure)
        else:
            effects, examiner, _ = sweep(population, procedure)
        figures.add(population, effects, examiner)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("piles", nargs="*", default=list(PILES), metavar="PILE")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--pack", type=int, default=1)
    parser.add_argument("--rules", type=int, default=60)
    parser.add_argument("--direct", action="store_true")
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.runs)
    for pile in given.piles:
        print(f"{pile}: {given.runs} runs of {given.rules} rules, {given.pack} to a call")
        figures_of(pile, seeds, pack=given.pack, rules=given.rules, direct=given.direct).show()


if __name__ == "__main__":
    main()
