from urllib.parse import parse_qs

from archive.search import find

MAX_TAGS = 20


def search_page(db, query_string):
    parameters = parse_qs(query_string)
    return find(db, parameters.get("tags", [])[:MAX_TAGS], parameters.get("sort", [""])[0])
