import sys
from datetime import date

from seedbank import labels, orders, settings, store, units, viability


def main(command, name=None, amount=None):
    rules, lots = settings.load(), store.read()
    if command == "due":
        for lot in lots.values():
            if advice := viability.advice(lot, date.today(), rules["viability"]):
                print(lot.name, advice)
    elif command == "label":
        print(labels.label(lots[name], rules["labels"]))
    elif command == "weigh":
        lots[name].weight = units.to_milligrams(amount)
        store.write(lots)
    elif command == "order":
        try:
            orders.take(lots[name], int(amount), rules["orders"])
        except orders.Refused as reason:
            sys.exit(f"Refused: {reason}")
        store.write(lots)


if __name__ == "__main__":
    main(*sys.argv[1:])
