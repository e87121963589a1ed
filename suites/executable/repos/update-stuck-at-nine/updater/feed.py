from updater.versions import is_newer


def offer(releases, installed):
    """The highest release that is newer than the installed one and not withdrawn, or None."""
    newer = [
        release["version"]
        for release in releases
        if not release.get("withdrawn") and is_newer(release["version"], installed)
    ]
    return max(newer, default=None)
