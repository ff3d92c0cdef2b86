"""`kind = "scanner"`: the user's own engine, run over many cases at once."""
