"""Models behind an HTTP API, called through the makers' SDKs."""
