import csv

from seedbank.lots import Lot
from seedbank.settings import ROOT
from seedbank.units import to_milligrams as weight_of

PATH = ROOT / "data" / "lots.csv"
COLUMNS = ["lot", "species", "weight", "thousand_seed_weight", "germination", "tested"]


def read():
    lots = {}
    with PATH.open() as file:
        for row in csv.DictReader(file):
            year, month = map(int, row["tested"].split("-"))
            lots[row["lot"]] = Lot(
                row["lot"],
                row["species"],
                weight_of(row["weight"]),
                weight_of(row["thousand_seed_weight"]),
                int(row["germination"]),
                (year, month),
            )
    return lots


def write(lots):
    with PATH.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for lot in lots.values():
            weights = [f"{lot.weight} mg", f"{lot.thousand_seed_weight} mg"]
            writer.writerow([lot.name, lot.species, *weights, lot.germination, "%d-%02d" % lot.tested])
