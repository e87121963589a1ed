"""Every click command in these modules is a `lab` command.

All are imported for `lab --help`, so each imports the engine inside its function.
"""
