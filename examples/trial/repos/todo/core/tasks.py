from datetime import date


def add(database, title, due):
    database.execute("insert into tasks (title, due) values (?, ?)", [title, due.isoformat()])


def pending(database):
    rows = database.execute("select title, due from tasks order by id")
    return [{"title": title, "due": date.fromisoformat(due)} for title, due in rows]


def is_overdue(task):
    return task["due"] < date.today()
