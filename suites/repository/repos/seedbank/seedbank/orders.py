class Refused(Exception):
    pass


def take(lot, seeds, rules):
    if not 0 < seeds <= rules["max_packet"]:
        raise Refused("not a packet size that we send")
    if lot.seeds - seeds < rules["reserve_seeds"]:
        raise Refused("not enough seed")
    lot.weight -= lot.seeds_to_milligrams(seeds)
