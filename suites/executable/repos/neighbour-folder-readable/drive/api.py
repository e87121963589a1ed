from drive.paths import resolve


def download(store, user, requested):
    return store[resolve(user, requested)]


def browse(store, user, folder="."):
    prefix = resolve(user, folder) + "/"
    return sorted(path[len(prefix):] for path in store if path.startswith(prefix))
