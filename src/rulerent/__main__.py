"""`python -m rulerent`."""

import sys

from rulerent.cli.main import main

sys.exit(main())
