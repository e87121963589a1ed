class Playlist:
    def __init__(self, name, tracks=[]):
        self.name = name
        self.tracks = tracks

    def add(self, track):
        if track not in self.tracks:
            self.tracks.append(track)

    def minutes(self):
        return sum(seconds for _, seconds in self.tracks) // 60
