"""The one way to a model: a plan, a yes, caps, retries and the store."""

from rulerent.experiments.calls.call import Call
from rulerent.experiments.calls.estimate import estimate_calls
from rulerent.experiments.calls.scheduler import Scheduler, open_scheduler
from rulerent.experiments.calls.terms import Terms

__all__ = ["Call", "Scheduler", "Terms", "estimate_calls", "open_scheduler"]
