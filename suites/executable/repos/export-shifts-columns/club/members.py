from club.table import to_csv, to_text

COLUMNS = ["name", "joined", "notes"]


def export(members):
    return to_csv(COLUMNS, [[member.get(column) for column in COLUMNS] for member in members])


def notice(members):
    return to_text([[member["name"], member["joined"]] for member in members])
