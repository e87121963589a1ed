import unittest

from limiter.gate import Gate


def served(times):
    gate = Gate()
    return [now for now in times if gate.status("a", now) == 200]


class Hidden(unittest.TestCase):
    def test_eager_client(self):
        self.assertEqual(served([0, 0, 0, *range(1, 9)]), [0, 0, 0, 2, 4, 6, 8])

    def test_part_of_an_interval_is_carried_over(self):
        self.assertEqual(served([0, 0, 0, 3, 4, 5, 6]), [0, 0, 0, 3, 4, 6])

    def test_idle_time_buys_one_burst(self):
        self.assertEqual(served([0] + [100] * 6 + [101]), [0, 100, 100, 100])
