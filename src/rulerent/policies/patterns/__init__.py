"""`kind = "patterns"`: lists of regexes, evaluated without a program of the user's."""
