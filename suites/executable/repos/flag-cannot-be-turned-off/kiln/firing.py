from kiln.settings import load


def plan(environ):
    settings = load(environ)
    verb = "would fire" if settings["dry_run"] else "firing"
    return f"{verb} {settings['label']} to {settings['peak_celsius']} C"
