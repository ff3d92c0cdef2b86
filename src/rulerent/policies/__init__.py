"""Whatever answers a trial, each kind behind one protocol."""
