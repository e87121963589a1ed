from dataclasses import dataclass


@dataclass
class Lot:
    name: str
    species: str
    weight: int
    thousand_seed_weight: int
    germination: int
    tested: tuple[int, int]

    @property
    def seeds(self):
        return self.weight * 1000 // self.thousand_seed_weight

    def seeds_to_milligrams(self, seeds):
        return seeds * self.thousand_seed_weight // 1000
