"""Which fare a vehicle pays, and how much deck Gangway sets aside for it."""

from dataclasses import dataclass
from math import ceil

CAR_LIMIT_CM = 500
MOTORHOME_LIMIT_CM = 800
# Room to walk between bumpers.
GAP_CM = 40
# Customers forget what hangs on the back, so the form asks, and we add it ourselves.
BIKE_RACK_CM = 60
# Above this a vehicle cannot go under the side galleries.
LOW_LANE_CM = 210


@dataclass(frozen=True)
class Vehicle:
    length_cm: int
    height_cm: int
    commercial: bool = False
    bike_rack: bool = False
    wheelchair_user: bool = False


def overall_length(vehicle: Vehicle) -> int:
    return vehicle.length_cm + (BIKE_RACK_CM if vehicle.bike_rack else 0)


def fare_class(vehicle: Vehicle) -> str:
    length = overall_length(vehicle)
    if vehicle.commercial or length > MOTORHOME_LIMIT_CM:
        return "freight"
    # Adapted vans are long through no choice of their owners.
    if length <= CAR_LIMIT_CM or vehicle.wheelchair_user:
        return "car"
    return "motorhome"


def deck_needed_cm(vehicle: Vehicle) -> int:
    """The deck is sold in steps of half a metre."""
    needed = overall_length(vehicle) + GAP_CM
    if vehicle.wheelchair_user:
        needed += 150  # for a ramp at the rear
    return ceil(needed / 50) * 50


def needs_high_lane(vehicle: Vehicle) -> bool:
    return vehicle.height_cm > LOW_LANE_CM
