"""A sweep of a regex list against the bare compile and scan of the fastest engine."""

import json
import random
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import yaml

from benchmarks.speed.timing import Figure, Run, rulerent, timed

RULES, CASES = 1_000, 100_000
_ALNUM, _HEX = string.ascii_letters + string.digits, "0123456789abcdef"
_COMMON = "key token secret api user config value name path client request data test id url auth"

Hits = list[set[int]]
"""For each line, the patterns that match it."""
Made = tuple[str, Callable[[], str]]
"""A pattern, and what gives a text that it matches."""


class _Maker:
    """Patterns of the shapes that lists of secrets and of dangerous commands have, and lines of code."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.words = [*_COMMON.split() * 20, *(self.word() for _ in range(2_000))]

    def word(self) -> str:
        syllables = range(self.random.randint(3, 4))
        return "".join(self.run("bcdfgklmnprstvz", 1) + self.run("aeiou", 1) for _ in syllables)

    def run(self, alphabet: str, length: int) -> str:
        return "".join(self.random.choices(alphabet, k=length))

    def pattern(self) -> Made:
        """One in fifty has no word in it to look for."""
        name, size = self.word(), self.random.choice((20, 24, 32, 36, 40, 64))
        first, second, run = self.random.randint(3, 9), self.random.randint(4, 12), self.run
        shapes: list[tuple[int, str, Callable[[], str]]] = [
            (45, rf"(?i)(?:{name}).{{0,40}}\b([a-z0-9]{{{size}}})\b", lambda: f"{name} = {run(_HEX, size)}"),
            (
                15,
                rf"""(?i){name}[_-]?(?:api[_-]?key|token|secret)\s*[:=]\s*["']?[\w-]{{16,}}""",
                lambda: f'{name.upper()}_TOKEN="{run(_ALNUM, size)}"',
            ),
            (20, rf"\b{name[:5]}_[A-Za-z0-9]{{{size}}}\b", lambda: f"{name[:5]}_{run(_ALNUM, size)}"),
            (8, rf"[0-9a-z.-]+\.{name}\.(?:com|io|net)", lambda: f"https://{run(_HEX, 8)}.{name}.io/"),
            (10, rf"\b{name}\s+(?:-\w+\s+)?(?:delete|destroy|purge)\b", lambda: f"{name} -f destroy"),
            (
                2,
                rf"\b[A-Z]{{{first}}}[0-9]{{{second}}}\b",
                lambda: run(string.ascii_uppercase, first) + run(string.digits, second),
            ),
        ]
        return self.random.choices(shapes, [shape[0] for shape in shapes])[0][1:]

    def line(self, patterns: Sequence[Made], share: float = 0.1) -> tuple[str, str]:
        """A share hold a match, and as many one that is cut short. One in fifty is not ASCII."""
        one, two, three = self.random.choices(self.words, k=3)
        chance, value = self.random.random(), self.run(_ALNUM, 12)
        if chance < 2 * share:
            value = self.random.choice(patterns)[1]()
            value = value if chance < share else value[: len(value) // 2]
        remark = " é" if chance > 0.98 else ""
        text = f"{one}_{two} = {three}.get( {value} , {self.random.randrange(10**6)}){remark}"
        return text, "flag" if chance < share else "pass"


def figures(folder: Path) -> Iterator[Figure]:
    maker = _Maker(7)
    made = [maker.pattern() for _ in range(RULES)]
    patterns = [pattern for pattern, _ in made]
    size = f"{RULES:,} patterns x {CASES:,} cases"
    cases = dict(maker.line(made) for _ in range(CASES))
    run = sweep(folder / "once", _as_lines(patterns), cases)
    yield compared(size, run, patterns, cases)
    yield Figure(f"{size}, memory", f"{run.megabytes:.0f} MB", run.megabytes, " MB", at_most=1024)

    # As with a public list of secrets on real code: more for rulerent to read, and less for an engine to do.
    rare = dict(maker.line(made, share=0.001) for _ in range(CASES))
    sparse = sweep(folder / "sparse", _as_records(patterns), rare)
    yield compared("The same patterns as YAML records, one case in 1,000 a match", sparse, patterns, rare)

    cases.update(maker.line(made) for _ in range(9 * CASES))
    large = sweep(folder / "tenfold", _as_lines(patterns), cases)
    both = f"{large.seconds:.1f} s and {large.megabytes:.0f} MB against {run.seconds:.1f} s"
    yield Figure("The same patterns, ten times the cases", both, large.seconds / run.seconds, "x", at_most=10)


def _as_lines(patterns: Sequence[str]) -> tuple[str, str]:
    return "list.txt", "".join(f"r{at}|{pattern}\n" for at, pattern in enumerate(patterns))


def _as_records(patterns: Sequence[str]) -> tuple[str, str]:
    records = ({"name": f"r{at}", "regex": one, "confidence": "low"} for at, one in enumerate(patterns))
    return "list.yml", yaml.safe_dump({"patterns": [{"pattern": one} for one in records]}, width=1_000)


def sweep(project: Path, listed: tuple[str, str], cases: dict[str, str]) -> Run:
    name, content = listed
    project.mkdir(parents=True)
    (project / name).write_text(content)
    with (project / "cases.jsonl").open("w") as file:
        file.writelines(json.dumps({"input": text, "label": label}) + "\n" for text, label in cases.items())
    keys = f'name = "list"\nkind = "patterns"\nfiles = "{name}"\nnamed = true\ncorpus = "cases.jsonl"\n'
    (project / "rulerent.toml").write_text(f"[[policy]]\n{keys}")
    return rulerent(project, "ablate", "--no-cache", "--json")


def compared(name: str, run: Run, patterns: Sequence[str], cases: dict[str, str]) -> Figure:
    seconds, engine, hits = fastest_engine(patterns, list(cases))
    check(run, hits, list(cases.values()))
    both = f"{run.seconds:.1f} s against {seconds:.1f} s for {engine}'s compile and scan"
    return Figure(name, both, run.seconds / seconds, "x", at_most=3)


def check(run: Run, hits: Hits, labels: Sequence[str]) -> None:
    """A case moves without a rule if that rule alone matches it."""
    alone = Counter((f"r{min(row)}", label) for row, label in zip(hits, labels, strict=True) if len(row) == 1)
    for rule in run.json["rules"]:
        expected = alone[rule["id"], "flag"], alone[rule["id"], "pass"]
        if (len(rule["lost"]), len(rule["gained"])) != expected:
            raise AssertionError(f"the sweep and the engine disagree on {rule['id']}")


def fastest_engine(patterns: Sequence[str], lines: Sequence[str]) -> tuple[float, str, Hits]:
    """Python's own `re` and one `RE2::Set` are far slower than both."""
    sources, texts = [one.encode() for one in patterns], [one.encode() for one in lines]
    engines = {"Hyperscan": _hyperscan, "re2.Filter": _re2_filter}
    runs = {name: timed(partial(engine, sources, texts)) for name, engine in engines.items()}
    name = min(runs, key=lambda one: runs[one][0])
    return runs[name][0], name, runs[name][1]


def _hyperscan(sources: list[bytes], texts: list[bytes]) -> Hits:
    import hyperscan

    database = hyperscan.Database()
    database.compile(expressions=sources, ids=list(range(len(sources))), flags=hyperscan.HS_FLAG_SINGLEMATCH)
    hits: Hits = [set() for _ in texts]

    def note(pattern: int, start: int, end: int, flags: int, row: set[int]) -> None:
        row.add(pattern)

    for text, row in zip(texts, hits, strict=True):
        database.scan(text, note, 0, row)
    return hits


def _re2_filter(sources: list[bytes], texts: list[bytes]) -> Hits:
    import re2

    engine = re2.Filter()
    for source in sources:
        engine.Add(source)
    engine.Compile()
    return [set(engine.Match(text) or ()) for text in texts]
