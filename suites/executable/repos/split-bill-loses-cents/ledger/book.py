from ledger.split import split


class Book:
    def __init__(self, weights_by_name):
        self.weights = dict(weights_by_name)
        self.owed = dict.fromkeys(self.weights, 0)
        self.spent = 0

    def add(self, cents):
        self.spent += cents
        for name, share in zip(self.weights, split(cents, list(self.weights.values()))):
            self.owed[name] += share

    def close(self):
        if sum(self.owed.values()) != self.spent:
            raise ArithmeticError("the book does not balance")
        return self.owed
