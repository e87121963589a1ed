from player.playlist import Playlist


class Library:
    def __init__(self):
        self.playlists = {}

    def create(self, name):
        return self._keep(Playlist(name))

    def duplicate(self, name):
        original = self.playlists[name]
        return self._keep(Playlist(f"{name} copy", original.tracks))

    def _keep(self, playlist):
        if playlist.name in self.playlists:
            raise ValueError(f"{playlist.name} exists")
        self.playlists[playlist.name] = playlist
        return playlist
