"""Makes a temporary folder for recorded text, which never outlives gradeloop."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# It removes the folder when its input closes, as it does if gradeloop dies, even by SIGKILL.
_WATCHDOG = """
import os, signal, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.read(0, 1)
if os.path.exists(sys.argv[1]):
    import shutil
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class ScratchFolder:
    def __init__(self, prefix: str) -> None:
        self._folder = TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)
        self.path = Path(self._folder.name)
        self._watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG, self.path],
            stdin=subprocess.PIPE,
            # CI cancels a job by killing its whole process group.
            start_new_session=True,
        )

    def close(self) -> None:
        self._folder.cleanup()
        self._watchdog.communicate()
