"""Ablation of prose: each rule is measured by sampling a model with and without it."""
