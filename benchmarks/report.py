"""How quick the HTML report is with many rules. It needs Chromium on PATH.

python benchmarks/report.py [RULES]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from rulerent.core.effect import Arm
from rulerent.core.receipt import Exhibit, Receipt, Sampling, Standing
from rulerent.core.verdict import Verdict
from rulerent.experiments.overview import overview
from rulerent.experiments.receipts.standing import prose_standings
from rulerent.project.prose_project import ProseProject
from rulerent.reports.html import html_report
from rulerent.store.receipts import write_receipts

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
REPEATS = 3
KINDS = (
    (Verdict.LOAD_BEARING, None, -60),
    (Verdict.UNMEASURED, "model-default", 0),
    (Verdict.BROKEN, None, 40),
)
TYPE = "search.value = {!r}; search.dispatchEvent(new Event('input'))"
ACTIONS = {
    "first search": TYPE.format("service 12"),
    "clear the search": TYPE.format(""),
    "filter by verdict": "document.querySelector('.chip.broken').click()",
    "open evidence": "document.querySelector('.rule.broken').click()",
}
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def write_project(root: Path, rules: int) -> None:
    """The receipts are made up: only their size matters here. Each rule has an interval and four replies."""
    lines = (
        f"- Deploy service {number} with the `ship` command, never by hand.\n" for number in range(rules)
    )
    (root / "AGENTS.md").write_text("".join(lines))
    (root / "probes.toml").write_text(
        '[[probe]]\nid = "ship"\nrule = "service 0 with"\nask = "How do I release?"\n'
        'pass_if = { contains = "ship" }\ngood = ["ship"]\nbad = ["scp"]\n'
    )
    write_receipts(root, map(receipt, prose_standings(ProseProject(root), {})))


def receipt(rule: Standing) -> Receipt:
    verdict, reason, delta = KINDS[rule.line % len(KINDS)]
    arms = Arm(18, 2), Arm(6, 14), Arm(1, 9)
    sampling = Sampling("a model", 0.2, 3, *arms, (delta - 15, delta + 15), (), False)
    reply = f"Service {rule.line} goes out when you run the usual command. " * 3
    replies = tuple(
        Exhibit("ship", arm, "pass", "How do I release?", reply) for arm in ("with", "without") * 2
    )
    return Receipt(
        rule.id, None, rule.basis, "2026-01-01", verdict, reason, None, (), delta, 0, 0, sampling, replies
    )


def timed(page: Page, file: Path) -> dict[str, tuple[float, float]]:
    """Milliseconds until the next frame: by the clock, and of the page's main thread."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def now() -> tuple[float, float]:
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return time.perf_counter(), metrics["TaskDuration"]

    times = {}
    for name, action in {"load": None, **ACTIONS}.items():
        before = now()
        page.evaluate(f"() => {{ {action} }}") if action else page.goto(file.as_uri(), timeout=0)
        page.evaluate(PAINTED)
        after = now()
        times[name] = 1000 * (after[0] - before[0]), 1000 * (after[1] - (before[1] if action else 0))
    return times


def main(rules: int) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        root, file = Path(folder), Path(folder, "report.html")
        write_project(root, rules)
        started = time.process_time()
        size = file.write_text(html_report(overview(root)), "utf-8")
        print(f"{rules:,} rules: {size / 1e6:.1f} MB, made in {time.process_time() - started:.1f} s of CPU")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET.split())
        runs = []
        for _ in range(REPEATS):
            with browser.new_page() as page:
                runs.append(timed(page, file))
    for name in runs[0]:
        clock, thread = (median(run[name][index] for run in runs) for index in (0, 1))
        print(f"{name}: {clock:.0f} ms by the clock, {thread:.0f} ms of the page's thread")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
