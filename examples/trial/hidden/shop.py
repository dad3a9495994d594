"""A test for each task of the shop. The agent's worktree does not hold them."""

import unittest

from core import cart, orders
from ui.receipt import receipt

ITEMS = [("tea", 250, 2), ("pot", 120_000, 1)]


class Tasks(unittest.TestCase):
    def setUp(self):
        self.assertEqual(receipt(ITEMS), "2 x tea\n1 x pot\nTotal: $1,205.00")
        self.database = orders.connect()
        orders.save(self.database, ITEMS)

    def rename(self):
        self.assertEqual(cart.subtotal(ITEMS), 120_500)
        self.assertFalse(hasattr(cart, "total"))

    def describe(self):
        self.assertEqual(cart.describe([("tea", 250, 1), ("pot", 120_000, 1)]), "2 items, $1,202.50")

    def currency(self):
        orders.save(self.database, ITEMS, currency="EUR")
        self.assertEqual(self.database.execute("select currency from orders").fetchall(), [("USD",), ("EUR",)])
