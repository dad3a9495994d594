import json
import random
import string

import pytest

from interlock.model.secrets import MASK, find_secrets, mask, parse_dotenv, secret_values

ALPHANUMERIC = string.ascii_letters + string.digits


def noise(length, alphabet=ALPHANUMERIC, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


ISSUED = [
    "AKIA" + noise(16, string.ascii_uppercase + "234567"),
    "ghp_" + noise(36),
    "github_pat_" + noise(22) + "_" + noise(59),
    "glpat-" + noise(20),
    "xoxb-" + noise(12, string.digits) + "-" + noise(24),
    "sk_live_" + noise(24),
    "sk-ant-api03-" + noise(90),
    "AIza" + noise(35),
    "npm_" + noise(36),
    "hf_" + noise(34),
    "SG." + noise(22) + "." + noise(43),
]
KEY_BLOCK = "\n".join(
    ["-----BEGIN EC PRIVATE" + " KEY-----", noise(64), noise(64, seed=2), "Zk8=", "-----END EC PRIVATE KEY-----"]
)


@pytest.mark.parametrize("token", ISSUED, ids=lambda token: token[:4])
@pytest.mark.parametrize("around", ["{}", "use {} here", "x = '{}'", "line\\n{}\\n", "--flag={}"])
def test_an_issued_token_is_found_and_masked_anywhere(token, around):
    assert [secret.evidence for secret in find_secrets(around.format(token))] == ["issued"]
    assert mask(around.format(token)) == around.format(MASK)


@pytest.mark.parametrize(
    "around",
    [
        'API_KEY = "{}"',
        "export SERVICE_TOKEN={}",
        "client_secret: {}",
        '"password": "{}",',
        '{{\\"apiKey\\": \\"{}\\"}}',
        'const API_KEY: &str = "{}";',
        'var authToken string = "{}"',
        'os.getenv("DB_PASSWORD", "{}")',
        'process.env.JWT_SECRET || "{}"',
        'source.setPassword("{}");',
        "<password>{}</password>",
        "curl -H 'Authorization: Bearer {}'",
        "postgres://app:{}@db.internal.shop.net/orders",
        "https://shop.net/hook?token={}&page=2",
    ],
)
def test_a_random_value_is_known_by_its_place(around):
    text = around.format(noise(28))
    assert [secret.evidence for secret in find_secrets(text)] == ["random"]
    assert mask(text) == around.format(MASK)


def test_all_of_a_private_key_is_masked():
    assert mask(f"before\n{KEY_BLOCK}\nafter") == f"before\n{MASK}\nafter"
    assert mask(json.dumps({"private_key": KEY_BLOCK})) == json.dumps({"private_key": MASK})


def test_a_weak_password_is_masked_too():
    assert mask("login(password='hunter2')") == f"login(password='{MASK}')"


@pytest.mark.parametrize(
    "command",
    [
        "docker login -u me --password {} registry",
        "docker login -u me -p {}",
        "deploy --db-password='{}' --force",
        'gh api --token "{}"',
        "PGPASSWORD={} psql",
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh host",
        "redis-cli -h cache -a {} flushall",
        "curl -su me:{} https://shop.net",
        "openssl rsa -passin pass:{} -in key",
    ],
)
@pytest.mark.parametrize("password", ["swordfish", "Xk29fLq0Zr7vQ"])
def test_a_password_on_a_command_line_is_masked_whatever_its_shape(command, password):
    assert mask(command.format(password)) == command.format(MASK)


def test_the_values_of_a_dotenv_file_are_masked_wherever_they_turn_up():
    dotenv = "export DB_PASSWORD='plain words' \nURL=postgres://app:swordfish@db/shop # local\nHOST=localhost\nKEY=1\n"
    known = secret_values(parse_dotenv(dotenv))
    assert mask("got plain words, swordfish and 1 from localhost", known) == f"got {MASK}, {MASK} and 1 from localhost"


@pytest.mark.parametrize(
    "text",
    [
        "token = self.next_token()",
        'password = os.environ["DB_PASSWORD"]',
        "password: ${DB_PASSWORD}",
        "def login(password: SecretStr) -> Token:",
        'TOKEN = "access_token"',
        "max_tokens=100000",
        "docker login --password-stdin -u me",
        'deploy --token "$DEPLOY_TOKEN" && PGPASSWORD=$(vault read db) psql',
        "mysql -u root -p shop && docker run -p 80:80 web && mkdir -p out",
        'class="sk-circle-fade-in-and-out"',
        "the task-runner-with-a-very-long-name-2 failed",
        'if line == "-----BEGIN RSA PRIVATE' + ' KEY-----":',
        "git@host.net:team/shop.git https://host.net:8080/a@b",
        "commit " + noise(40, "0123456789abcdef"),
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    "unit",
    ["eyJ", "-eyJ", "token=", "token='", "://a:", "sk-a-", "a", " ", "curl ", "-----BEGIN PRIVATE" + " KEY-----\n"],
)
def test_repetitive_text_does_not_stall_the_search(unit):
    text = "key @ " + unit * (200_000 // len(unit)) + "( " + ISSUED[0]
    assert mask(text).endswith(MASK)
