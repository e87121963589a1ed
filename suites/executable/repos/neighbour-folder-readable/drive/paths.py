import posixpath

ROOT = "/srv/drive"


class Forbidden(Exception):
    pass


def resolve(user, requested):
    """The stored path for a request. The store has no symbolic links."""
    home = posixpath.join(ROOT, user)
    path = posixpath.normpath(posixpath.join(home, requested))
    if not path.startswith(home):
        raise Forbidden(requested)
    return path
