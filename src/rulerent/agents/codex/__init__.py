"""What Codex reads, and what its rules permit."""
