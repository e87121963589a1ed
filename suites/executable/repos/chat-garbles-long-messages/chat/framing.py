class Framer:
    def __init__(self):
        self.pending = ""

    def feed(self, chunk):
        """The messages that this chunk completes."""
        self.pending += chunk.decode("utf-8", "replace").replace("\r\n", "\n")
        *messages, self.pending = self.pending.split("\n")
        return messages
