"""Runs rulerent without what Windows lacks. Paths stay those of this system."""

import os
import signal
import sys
import warnings

# These choose their own code by the system, and would look for its real modules.
import asyncio, ctypes, importlib.metadata, shutil, subprocess, tempfile, uuid, zoneinfo  # noqa: E401, F401  # isort: skip
import numpy, rich.console  # noqa: E401, F401  # isort: skip

for module in ("fcntl", "grp", "pty", "pwd", "resource", "termios"):
    sys.modules[module] = None
MISSING = {
    os: "fork killpg setsid getpgid getuid geteuid fchmod mkfifo O_NOFOLLOW O_NONBLOCK O_DIRECTORY O_CLOEXEC "
    "O_NOCTTY WNOHANG sched_getaffinity",
    signal: "SIGHUP SIGPIPE SIGKILL SIGQUIT SIGALRM SIGVTALRM SIGPROF SIGCHLD setitimer pthread_sigmask",
}
for module, names in MISSING.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.platform = "win32"
warnings.filterwarnings("error", category=EncodingWarning, module="rulerent")
warnings.filterwarnings("ignore", category=EncodingWarning, module="regex")

from rulerent.cli.main import main  # noqa: E402

sys.exit(main())
