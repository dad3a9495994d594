from core.cart import total


def amount(cents):
    return f"${cents // 100:,}.{cents % 100:02}"


def receipt(items):
    lines = [f"{quantity} x {name}" for name, _, quantity in items]
    return "\n".join([*lines, f"Total: {amount(total(items))}"])
