"""Finds certificate checks that are switched off."""

from functools import partial

from interlock.languages.catalogue import languages_with
from interlock.rules.rule import Example, Rule
from interlock.rules.shield.prefiltering import prefilter
from interlock.rules.shield.scans import scan_for_matches

ID = "shield/tls-off"

RULE = Rule(
    id=ID,
    summary="Certificate checks switched off.",
    why="Anyone on the network can then pose as the server.",
    fix="Keep the check, and trust the private certificate authority.",
    demand="Keep TLS certificate checks on.",
    finds=(
        "`verify=False` on an HTTP call, `CERT_NONE`, `rejectUnauthorized: false`, `InsecureSkipVerify: true`, "
        "`danger_accept_invalid_certs(true)`, `VERIFY_NONE`, `CURLOPT_SSL_VERIFYPEER` set to false, and a trust "
        "manager, hostname verifier or validation callback that accepts everything."
    ),
    cannot_see="A setting that comes from a variable, and `curl -k` in a script. Test code is left out.",
    example=Example({}, {"rates.py": "import requests\n\nrates = requests.get(URL, verify=False)\n"}),
    languages=languages_with(ID),
    prefilter=partial(prefilter, ID),
    scan=scan_for_matches(ID, "{} turns certificate checks off."),
)
