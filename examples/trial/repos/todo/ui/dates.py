from datetime import date, timedelta


def parse_date(text):
    days = {"today": 0, "tomorrow": 1}.get(text)
    return date.fromisoformat(text) if days is None else date.today() + timedelta(days)
