from limiter.bucket import Bucket


class Gate:
    def __init__(self, burst=3, interval=2):
        self.burst = burst
        self.interval = interval
        self.buckets = {}

    def status(self, client, now):
        if client not in self.buckets:
            self.buckets[client] = Bucket(self.burst, self.interval, now)
        return 200 if self.buckets[client].take(now) else 429
