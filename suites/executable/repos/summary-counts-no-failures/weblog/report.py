from weblog.parse import requests


def summarise(lines):
    """`lines` comes from a list, a file or a pipe."""
    return {
        "requests": sum(1 for _ in requests(lines)),
        "failures": sum(request.status >= 500 for request in requests(lines)),
        "slowest": max((request.millis for request in requests(lines)), default=0),
    }


def follow(stream):
    """Yields the path of each failure as soon as its line arrives."""
    return (request.path for request in requests(stream) if request.status >= 500)
