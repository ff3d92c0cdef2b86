"""Room on the disk that is set aside for the replies on their way, in case the disk fills up."""

import os
import tempfile
from pathlib import Path

_LEAST = 1 << 20
_FOR_A_REPLY = 1 << 17


class Reserve:
    """Its file has no name, so a killed run leaves none behind."""

    def __init__(self, folder: Path, replies: int) -> None:
        self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115 - it lasts until `release`
        # Zeros would take no room on a disk that compresses.
        filling = memoryview(os.urandom(_LEAST + replies * _FOR_A_REPLY))
        try:
            while filling:
                filling = filling[self._file.write(filling) :]
            os.fsync(self._file.fileno())
        except OSError:
            self.release()
            raise

    def release(self) -> None:
        self._file.close()
