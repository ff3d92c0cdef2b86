"""One target under libFuzzer, which keeps the inputs that reach new code."""

import random
import sys
from importlib import import_module
from pathlib import Path

import atheris

from fuzz.findings import Findings
from fuzz.material import LONGEST, seeds_for, words_for


def main(name, folder, seconds):
    # Parsers are imported on first use, so the seeds are run while imports are instrumented.
    with atheris.instrument_imports(include=["rulerent"]):
        target = import_module("properties.targets").TARGETS[name]
        mutated = import_module("properties.mutation").mutated
        for seed in target.seeds:
            Findings(target, folder).attempt(seed, 60)
    findings, seeds, words = Findings(target, folder), seeds_for(target), words_for(target)
    corpus = folder / "corpus"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)

    def mutate(data, longest, seed):
        chance = random.Random(seed)
        if chance.randrange(3) == 0:
            return atheris.Mutate(data, longest)
        donors = [chance.choice(pool) for pool in (target.seeds, seeds, words)]
        return mutated(data, donors, chance)[:longest]

    def attempt(data):
        findings.attempt(data)

    options = {"max_total_time": seconds, "max_len": LONGEST, "timeout": 120, "report_slow_units": 120}
    options |= {"artifact_prefix": f"{folder}/findings/", "print_final_stats": 1}
    arguments = [sys.argv[0], str(corpus), *(f"-{key}={value}" for key, value in options.items())]
    atheris.Setup(arguments, attempt, custom_mutator=mutate)
    atheris.Fuzz()


main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
