"""`python -m rulerent`."""

import sys

# Python has put the current folder first, where a project's json.py would be run in place of the real one.
if not sys.flags.safe_path:
    del sys.path[0]

from rulerent.cli.main import main

sys.exit(main())
