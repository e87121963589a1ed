ORDERS = {"title": "title", "oldest": "year, title", "newest": "year DESC, title"}


def find(db, tags, sort):
    marks = ", ".join("?" for _ in tags)
    order = ORDERS.get(sort, "title")
    query = f"SELECT title FROM maps WHERE public AND tag IN ({marks}) ORDER BY {order}"
    return [title for title, in db.execute(query, tags)]
