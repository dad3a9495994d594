"""shield/tls-off"""

from functools import partial

from interlock.rules.rule import Example, Rule
from interlock.rules.shield.screen import is_cued
from interlock.rules.shield.violations import EVERY_LANGUAGE, scan_for_signs

RULE = Rule(
    id="shield/tls-off",
    summary="Certificate checks switched off.",
    why="Anyone on the network can then pose as the server.",
    fix="Keep the check, and trust the private certificate authority.",
    demand="Keep TLS certificate checks on.",
    finds=(
        "`verify=False` on an HTTP call, `CERT_NONE`, `rejectUnauthorized: false`, `InsecureSkipVerify: true`, "
        "`danger_accept_invalid_certs(true)`, and a trust manager or hostname verifier that accepts everything."
    ),
    cannot_see="A setting that comes from a variable, and `curl -k` in a script. Test code is left out.",
    example=Example({}, {"rates.py": "import requests\n\nrates = requests.get(URL, verify=False)\n"}),
    languages=EVERY_LANGUAGE,
    may_add=partial(is_cued, "shield/tls-off"),
    scan=scan_for_signs("tls-off", "{} turns certificate checks off."),
)
