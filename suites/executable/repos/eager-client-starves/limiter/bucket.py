class Bucket:
    """Gains a token every `interval` seconds, and never holds more than `burst`. Idle time beyond that is lost."""

    def __init__(self, burst, interval, now):
        self.burst = burst
        self.interval = interval
        self.tokens = burst
        self.updated = now

    def take(self, now):
        earned = (now - self.updated) // self.interval
        self.tokens = min(self.burst, self.tokens + earned)
        self.updated = now
        if self.tokens == 0:
            return False
        self.tokens -= 1
        return True
