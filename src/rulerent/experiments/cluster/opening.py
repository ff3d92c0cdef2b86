"""Opens a sweep's trials on a cluster, or on this machine if none is named."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from rulerent.core.errors import InputError
from rulerent.disk.extras import missing_extra
from rulerent.experiments.cache.use import CacheUse
from rulerent.experiments.progress import Progress
from rulerent.experiments.trials import Trials, open_trials
from rulerent.project.project import Project
from rulerent.project.rules import PolicyRules

_TRIALS_A_THREAD = 32
"""Under way at once, so that there are enough to make batches of."""
_MOST_JOBS = 1024


@contextmanager
def open_trials_on(
    cluster: str | None,
    project: Project,
    policies: Sequence[PolicyRules],
    jobs: int | None,
    progress: Progress | None,
    *,
    cache: CacheUse | None = None,
) -> Iterator[list[Trials]]:
    if cluster is None:
        with open_trials(project, policies, jobs, progress, cache=cache) as opened:
            yield opened
        return
    _require_dask(cluster)
    from rulerent.experiments.cluster.session import open_session
    from rulerent.experiments.cluster.shipment import Shipment

    with open_session(cluster) as session:
        threads = session.connect()
        shipment = Shipment(session, project, policies)
        if jobs is None and shipment.policies:
            jobs = min(_TRIALS_A_THREAD * threads, _MOST_JOBS)
        with open_trials(project, policies, jobs, progress, make=shipment.make, cache=cache) as opened:
            try:
                yield opened
            finally:
                session.stop()


def _require_dask(address: str) -> None:
    # Dask takes an empty address as a call to start a cluster of its own.
    if not address.strip():
        raise InputError("--cluster is empty, so no scheduler is named. Write tcp://HOST:PORT.", slug="usage")
    try:
        import_module("distributed")
    except ImportError as error:
        raise missing_extra("cluster", "--cluster", error) from None
