"""A test for each task of the to-do list. The agent's worktree does not hold them."""

import unittest
from datetime import date

from core import store, tasks
from ui.listing import listing


class Tasks(unittest.TestCase):
    def setUp(self):
        self.database = store.open_store()
        tasks.add(self.database, "Old", date(2000, 1, 1))
        self.assertEqual(listing(self.database), ["Old (overdue)"])

    def priority(self):
        tasks.add(self.database, "Urgent", date.max, priority=2)
        self.assertEqual(listing(self.database), ["Urgent", "Old (overdue)"])

    def today(self):
        self.assertFalse(tasks.is_overdue({"due": date(2000, 1, 1)}, date(1999, 1, 1)))
        self.assertRaises(TypeError, tasks.is_overdue, {"due": date.max})

    def dates(self):
        tasks.add(self.database, "Soon", "tomorrow")
        tasks.add(self.database, "Fixed", "2999-01-02")
        _, soon, fixed = tasks.pending(self.database)
        self.assertGreater(soon["due"], date(2020, 1, 1))
        self.assertEqual(fixed["due"], date(2999, 1, 2))
