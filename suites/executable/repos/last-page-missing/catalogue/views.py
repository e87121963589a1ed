from catalogue.paging import page_count, page_of

PER_PAGE = 20


def listing(varieties, number=1):
    rows = page_of(sorted(varieties), number, PER_PAGE)
    footer = f"Page {number} of {page_count(len(varieties), PER_PAGE)}"
    return rows + [footer]
