from collections import namedtuple

Request = namedtuple("Request", "path status millis")


def requests(lines):
    for line in lines:
        if line.strip() and not line.startswith("#"):
            path, status, millis = line.split()
            yield Request(path, int(status), int(millis))
