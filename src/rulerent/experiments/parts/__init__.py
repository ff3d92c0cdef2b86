"""Ablation inside a rule: each alternative of its patterns, switched off in turn."""
