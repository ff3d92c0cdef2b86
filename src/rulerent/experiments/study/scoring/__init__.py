"""Scores the raw replies of a study by what was registered. It calls no model."""

from rulerent.experiments.study.scoring.handout import write_prompts
from rulerent.experiments.study.scoring.importing import import_replies
from rulerent.experiments.study.scoring.result import score_study

__all__ = ["import_replies", "score_study", "write_prompts"]
