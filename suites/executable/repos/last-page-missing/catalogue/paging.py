class NoSuchPage(LookupError):
    pass


def page_count(total, per_page):
    """An empty listing still has one page, which shows no items."""
    return max(1, total // per_page)


def page_of(items, number, per_page):
    """Pages are numbered from 1."""
    if not 1 <= number <= page_count(len(items), per_page):
        raise NoSuchPage(number)
    start = (number - 1) * per_page
    return items[start:start + per_page]
