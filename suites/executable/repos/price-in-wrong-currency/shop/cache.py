class Cache:
    def __init__(self):
        self.entries = {}

    def get(self, key, compute):
        if key not in self.entries:
            self.entries[key] = compute()
        return self.entries[key]

    def forget(self, key):
        self.entries.pop(key, None)
