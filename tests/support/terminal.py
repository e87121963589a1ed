"""A program in a pseudo-terminal, timed by what it paints."""

import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios
import threading
import time

_STYLE = re.compile(rb"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, *command, size=(120, 40)):
        self._screen, keyboard = pty.openpty()
        fcntl.ioctl(keyboard, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": str(size[0]), "LINES": str(size[1])}
        self._painted, self._news = b"", threading.Condition()
        self._since = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=keyboard, stdout=keyboard, stderr=keyboard, env=environment, start_new_session=True
        )
        os.close(keyboard)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait()
        os.close(self._screen)

    def _read(self):
        try:
            while data := os.read(self._screen, 1 << 16):
                with self._news:
                    self._painted = self._painted[-200_000:] + _STYLE.sub(b"", data)
                    self._news.notify_all()
        except OSError:
            pass  # The program has ended.

    def reset(self):
        with self._news:
            self._painted, self._since = b"", time.perf_counter()

    def seconds_until(self, *texts):
        """From the start, or the last key or reset, until all of `texts` have been painted."""
        wanted = [text.encode() for text in texts]
        with self._news:
            assert self._news.wait_for(lambda: all(text in self._painted for text in wanted), 90), (
                texts,
                self._painted[-3000:].decode(errors="replace"),
            )
        return time.perf_counter() - self._since

    def press(self, keys, *texts):
        self.reset()
        os.write(self._screen, keys.encode())
        return self.seconds_until(*texts)
