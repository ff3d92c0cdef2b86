"""Whatever answers a request: an API, an agent program, a local model or a command."""
