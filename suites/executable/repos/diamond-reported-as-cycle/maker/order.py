class Cycle(Exception):
    pass


def build_order(needs, target):
    """Each task that `target` needs, once, after its own needs and otherwise in the order listed."""
    order = []
    seen = set()

    def visit(task, trail):
        if task in seen:
            raise Cycle("cycle: " + " -> ".join(trail + [task]))
        seen.add(task)
        for need in needs.get(task, []):
            visit(need, trail + [task])
        order.append(task)

    visit(target, [])
    return order
