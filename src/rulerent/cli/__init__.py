"""One module a command: parse, call one experiment, print."""
