from in_process import project  # noqa: F401
