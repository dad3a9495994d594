import unittest
from datetime import date

from core import store, tasks


class TasksTest(unittest.TestCase):
    def test_a_task_is_kept(self):
        database = store.open_store()
        tasks.add(database, "Write", date(2030, 1, 1))
        self.assertEqual([task["title"] for task in tasks.pending(database)], ["Write"])

    def test_a_past_task_is_overdue(self):
        self.assertTrue(tasks.is_overdue({"due": date(2000, 1, 1)}))
