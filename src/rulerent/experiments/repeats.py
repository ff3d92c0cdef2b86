"""How often a trial is run again before its outcome is believed."""

USUAL_REPEATS = 6
REPEATS_IN_DOUBT = 8
"""Where chance is known to play a part, or the outcome was not expected."""
REPEATS_FOR_A_COIN = 10
"""A case that flips like a coin gives one answer this many more times once in a thousand."""
