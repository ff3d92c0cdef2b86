"""The connection to a scheduler. Every wait on it has an end."""

import asyncio
import platform
from collections.abc import Callable
from typing import Any

import distributed

from rulerent.core.errors import InputError, MeasurementError
from rulerent.experiments.cluster.messages import Refusal, Reply

CONNECT_SECONDS = 10.0
ANSWER_SECONDS = 60.0
_SAME_VERSIONS = "Install the same Python, Dask and rulerent on every machine."


class Link:
    def __init__(self, address: str) -> None:
        self.address = address
        self._client: Any = None

    async def connect(self) -> None:
        try:
            self._client = distributed.Client(
                self.address, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS
            )
            await asyncio.wait_for(self._client, 2 * CONNECT_SECONDS)
            versions = await asyncio.wait_for(self._client.scheduler.versions(), ANSWER_SECONDS)
        except (ValueError, TypeError) as error:
            message = f"--cluster is {self.address!r}, which cannot be used ({error}). Write tcp://HOST:PORT."
            raise InputError(message, slug="usage") from None
        except Exception:
            raise MeasurementError(
                f"No Dask scheduler answers at {self.address}, so nothing was measured. Check the address, "
                "or start one with `dask scheduler`.",
                slug="cluster-unreachable",
            ) from None
        _require_our_versions("The scheduler", versions)

    async def workers(self) -> dict[str, int]:
        """With the threads of each."""
        try:
            if self._client.status == "running":
                return dict(await asyncio.wait_for(self._client.nthreads(), ANSWER_SECONDS))
        except Exception as error:
            raise self._lost() from error
        raise self._lost()

    async def check_versions(self, worker: str) -> None:
        versions = await self._call(worker, distributed.versions.get_versions)
        if versions is not None:
            _require_our_versions(f"Worker {worker}", versions)

    async def ask(self, worker: str, function: Callable[..., Any], *arguments: object) -> Reply:
        return _accepted(await self._call(worker, function, *arguments) or Reply(worker, None))

    async def tell_all(self, function: Callable[..., Any], *arguments: object, seconds: float) -> None:
        """Whoever does not hear it is gone, which shows elsewhere."""
        if self._client is not None and self._client.status == "running":
            told = self._client.run(function, *arguments, on_error="ignore")
            await asyncio.gather(asyncio.wait_for(told, seconds), return_exceptions=True)

    async def submit(self, function: Callable[..., Reply], *arguments: object) -> Reply | None:
        """On any worker. None if the task was lost; Dask itself runs it again when a worker dies."""
        try:
            return _accepted(await self._client.submit(function, *arguments, pure=False))
        except (distributed.KilledWorker, distributed.CancelledError, OSError):
            return None
        except (InputError, MeasurementError):
            raise
        except Exception as error:
            await self.workers()
            raise _unfit("The scheduler or a worker", error) from None

    async def close(self) -> None:
        if self._client is not None:
            await asyncio.gather(asyncio.wait_for(self._client.close(), 2), return_exceptions=True)

    async def _call(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        """None if the worker is gone. Dask would go on trying to reach it for half a minute."""
        call = asyncio.ensure_future(self._client.run(function, *arguments, workers=[worker]))
        try:
            while not (await asyncio.wait([call], timeout=1))[0]:
                if worker not in await self.workers():
                    return None
        finally:
            call.cancel()
        error = call.exception()
        if error and not isinstance(error, OSError) and worker in await self.workers():
            raise _unfit(f"Worker {worker}", error)
        return None if error else call.result()[worker]

    def _lost(self) -> MeasurementError:
        return MeasurementError(
            f"The scheduler at {self.address} no longer answers, so the sweep has no result. When it is "
            "back, the same command resumes.",
            slug="cluster-lost",
        )


def _accepted(reply: Reply) -> Reply:
    if isinstance(reply.answer, Refusal):
        raise reply.answer.error(reply.worker)
    return reply


def _unfit(who: str, error: BaseException) -> MeasurementError:
    said = " ".join(str(error).split())[:200]
    message = f"{who} cannot run rulerent ({type(error).__name__}: {said}). {_SAME_VERSIONS}"
    return MeasurementError(message, slug="cluster-version")


def _require_our_versions(who: str, versions: Any) -> None:
    pairs = {
        "Python": (versions["host"]["python"].split(".")[:2], platform.python_version_tuple()[:2]),
        "distributed": ([versions["packages"]["distributed"]], [distributed.__version__]),
    }
    for name, (theirs, ours) in pairs.items():
        if list(theirs) != list(ours):
            raise MeasurementError(
                f"{who} has {name} {'.'.join(theirs)} and this machine has {'.'.join(ours)}, so nothing was "
                f"measured. {_SAME_VERSIONS}",
                slug="cluster-version",
            )
