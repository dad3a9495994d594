from core import tasks


def listing(database):
    return [task["title"] + (" (overdue)" if tasks.is_overdue(task) else "") for task in tasks.pending(database)]
