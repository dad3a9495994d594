import json
import sqlite3
from contextlib import closing

from interlock.trial.masking import mask_json
from interlock.trial.transcripts import read_masked

PASSWORD = "Zq8" + "vT3xK9wLp2"


def test_masked_json_keeps_its_structure(environment, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", 'quoted"and\\slashed')
    arguments = {"command": f'mysql -p{PASSWORD} "shop"', "password": PASSWORD[::-1]}
    record = {"arguments": json.dumps(arguments), "output": 'with quoted"and\\slashed', "tokens": 123456}
    whole, torn = mask_json(f'{json.dumps(record)}\n{{"cut').split("\n")
    hidden = {"command": 'mysql -p[secret] "shop"', "password": "[secret]"}
    assert json.loads(whole) == {"arguments": json.dumps(hidden), "output": "with [secret]", "tokens": 123456}
    assert torn == '{"cut'


def test_a_database_is_kept_as_its_masked_messages(tmp_path, environment):
    with closing(sqlite3.connect(tmp_path / "run.db")) as database, database:
        database.execute("CREATE TABLE message (id, session_id, time_created, data)")
        database.execute("CREATE TABLE part (id, message_id, data)")
        database.execute("INSERT INTO message VALUES ('m', 's', 0, ?)", [json.dumps({"password": PASSWORD})])
    row = json.loads(read_masked(tmp_path / "run.db", "the run"))
    assert (row["table"], json.loads(row["data"])) == ("message", {"password": "[secret]"})
