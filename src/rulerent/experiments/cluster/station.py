"""A station: the process that runs one sweep's trials on a worker.

It is apart from the worker so that it outlives it: when either the worker or the client is gone, it still
ends its trials and removes its folder.
"""

import pickle
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from rulerent.core.errors import InputError, MeasurementError, RulerentError
from rulerent.corpus.placeholders import Placeholders
from rulerent.experiments.cluster.messages import Job, Order, Refusal, Trial, Tried
from rulerent.experiments.cluster.parcel import unpack
from rulerent.experiments.cluster.tools import tools_among
from rulerent.policies.kinds import make_policy
from rulerent.project.rules import resolve_rules
from rulerent.store.release import release_digest
from rulerent.workspace.scratch import open_workspace
from rulerent.workspace.temporary import temporary_folder

_MOST_THREADS = 1024


class _Station:
    def __init__(self, connection: Connection, folder: Path, stack: ExitStack) -> None:
        self._connection, self._folder, self._stack = connection, folder, stack
        self._lock = threading.Lock()
        self._pool = ThreadPoolExecutor(_MOST_THREADS)
        self._lease: float | None = None

    def serve(self) -> None:
        number, (release, job) = self._connection.recv()
        self._reply(number, partial(self._open, release, job))
        while self._lease is not None and self._connection.poll(self._lease):
            number, orders = self._connection.recv()
            self._pool.submit(self._reply, number, partial(self._carry_out, orders))

    def _open(self, release: str, pickled: bytes) -> dict[str, str]:
        if release != release_digest():
            message = "another release of rulerent is installed. Install the same one on every machine."
            raise MeasurementError(message, slug="cluster-version")
        job: Job = pickle.loads(pickled)
        root = unpack(job.tree, self._folder / "tree" / job.folder_name, job.contents)
        policies = [resolve_rules(root, config) for config in job.policies]
        self._rules = {one.config.name: {rule.id: rule for rule in one.rules} for one in policies}
        if {name: list(rules) for name, rules in self._rules.items()} != job.rule_ids:
            message = "other rules are found in the same files. Install the same packages on every machine."
            raise MeasurementError(message, slug="cluster-version")
        sandboxed = any(config.sandbox for config in job.policies)
        workspace = self._stack.enter_context(open_workspace(root, job.contents.keys(), sandboxed=sandboxed))
        workspace.fingerprint(job.own_files)
        workspace.complete()
        self._workspace, self._own_files = workspace, job.own_files
        self._stack.callback(self._pool.shutdown, cancel_futures=True)
        self._stack.callback(workspace.runner.stop)
        placeholders = Placeholders(job.placeholders)
        self._policies = {one.config.name: make_policy(one, workspace, placeholders) for one in policies}
        tools = tools_among(job.words, sandboxed)
        self._lease = job.lease
        return tools

    def _carry_out(self, orders: Sequence[Order]) -> list[object]:
        return [self._answer(order) for order in orders]

    def _answer(self, order: Order) -> object:
        policy, rules = self._policies[order.policy], self._rules[order.policy]
        if not isinstance(order, Trial):
            return policy.syntax_error(rules[order.rule])
        removed = frozenset(rules[name] for name in order.removed)
        outcome = policy.run(order.case, replace(order.variant, removed=removed))
        reached = self._workspace.reached()
        return Tried(outcome, [path for path in self._own_files if f"file {path}" in reached])

    def _reply(self, number: int, work: Callable[[], object]) -> None:
        """A trial that is stopped raises KeyboardInterrupt, and so gives no reply."""
        try:
            answer = work()
        except RulerentError as error:
            answer = Refusal(str(error), error.slug, isinstance(error, InputError))
        except Exception as error:
            answer = Refusal(f"{type(error).__name__}: {error}. Nothing was measured.", "worker-failed")
        with self._lock, suppress(OSError):
            self._connection.send((number, answer))


def main(descriptor: int) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with temporary_folder() as folder, suppress(EOFError, OSError, KeyboardInterrupt), ExitStack() as stack:
        tempfile.tempdir = str(folder)
        _Station(Connection(descriptor), folder, stack).serve()


if __name__ == "__main__":
    main(int(sys.argv[1]))
