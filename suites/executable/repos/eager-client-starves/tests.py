import unittest

from limiter.gate import Gate


class Limits(unittest.TestCase):
    def test_burst(self):
        gate = Gate()
        self.assertEqual([gate.status("a", 0) for _ in range(4)], [200, 200, 200, 429])
        self.assertEqual(gate.status("b", 0), 200)

    def test_patient_client(self):
        gate = Gate()
        self.assertEqual({gate.status("a", now) for now in range(0, 40, 2)}, {200})
