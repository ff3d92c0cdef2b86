from contextlib import contextmanager


@contextmanager
def borrow(workspace, thorough):
    """A copy of the whole project, held for longer than `attempt` would hold it."""
    workspace.complete()
    copy = workspace._take()
    yield copy
    workspace._clean(copy, thorough)
    workspace._idle[copy.hollow].put(copy)
