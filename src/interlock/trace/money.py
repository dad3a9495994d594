"""Formats money. Unlike `prices`, this loads no price list."""

PRICE_FORM = "MODEL=INPUT,OUTPUT[,CACHE_READ[,CACHE_WRITE[,CACHE_WRITE_1H]]]"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return f"${amount:,.2f}" if amount >= 0.1 or amount == 0 else f"${amount:.4f}"
