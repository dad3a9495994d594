def total(items):
    """In cents. An item is a name, a price in cents and a quantity."""
    return sum(price * quantity for _, price, quantity in items)
