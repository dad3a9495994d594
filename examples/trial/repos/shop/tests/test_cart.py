import unittest

from core import cart


class CartTest(unittest.TestCase):
    def test_quantities_count(self):
        self.assertEqual(cart.total([("tea", 250, 2)]), 500)

    def test_an_empty_cart_is_free(self):
        self.assertEqual(cart.total([]), 0)
