"""Pre-registered studies of adherence: the design, its lock, and the raw replies."""
