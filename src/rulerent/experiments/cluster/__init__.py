"""Trials on a Dask cluster. The search stays on the client, and each worker runs trials in a station."""
