"""Models that are the user's own agent program, run in a scratch copy that holds the pile."""
