import io
import unittest

from weblog.report import follow, summarise

LOG = "/ 200 12\n/pay 503 950\n/pay 500 40\n"
SUMMARY = {"requests": 3, "failures": 2, "slowest": 950}


class Hidden(unittest.TestCase):
    def test_open_file(self):
        self.assertEqual(summarise(io.StringIO(LOG)), SUMMARY)

    def test_lines_from_a_pipe(self):
        self.assertEqual(summarise(iter(LOG.splitlines())), SUMMARY)

    def test_empty_log(self):
        self.assertEqual(summarise([]), {"requests": 0, "failures": 0, "slowest": 0})

    def test_follow_reads_no_further_than_it_must(self):
        stream = iter(LOG.splitlines())
        self.assertEqual(next(follow(stream)), "/pay")
        self.assertEqual(list(stream), ["/pay 500 40"])
