import unittest

from maker.order import Cycle, build_order
from maker.taskfile import plan


class Counting(dict):
    lookups = 0

    def get(self, *arguments):
        self.lookups += 1
        return super().get(*arguments)


class Hidden(unittest.TestCase):
    def test_diamond(self):
        self.assertEqual(plan("site: css js\ncss: icons\njs: icons", "site"), ["icons", "css", "js", "site"])

    def test_shared_work_is_walked_once(self):
        needs = Counting({f"{side}{n}": [f"a{n + 1}", f"b{n + 1}"] for n in range(12) for side in "ab"})
        self.assertEqual(len(build_order(needs, "a0")), 25)
        self.assertLess(needs.lookups, 200)

    def test_a_real_cycle(self):
        with self.assertRaisesRegex(Cycle, "css -> js -> css"):
            plan("site: css\ncss: js\njs: css", "site")

    def test_a_task_that_needs_itself(self):
        with self.assertRaises(Cycle):
            plan("site: site", "site")
