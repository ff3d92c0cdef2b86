"""The files of `kind = "patterns"`, read so that each rule's regexes are known letter for letter."""
