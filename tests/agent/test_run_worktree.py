"""`interlock run` tests the worktree's code and not the checkout's, and keeps git's hooks and filters confined."""

import os
import shutil
import sys
import venv

import pytest

from interlock.policy.wiring import GIT_HOOK
from tests.agent.coding import MENDED, REPAIR, sandboxed
from tests.agent.server import call


def install_hook(shop, name, script):
    shop.write({f".git/hooks/{name}": f"#!/bin/sh\nset -e\n{script}\n"})
    (shop.root / ".git/hooks" / name).chmod(0o755)


@pytest.mark.parametrize("route", ["PYTHONPATH", "editable"])
def test_commands_and_checks_import_the_worktree(shop, code, either_way, monkeypatch, route):
    check = "[[check]]\nname = 'old'\nrun = 'python -c \"import lib; assert lib.AGE == 1\"'\n"
    shop.commit({"api/src/lib.py": "AGE = 1\n", ".gitignore": ".venv\n", "interlock.toml": check})
    if route == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", f"{shop.root}/api/src")
    else:
        venv.create(shop.root / "api/.venv", symlinks=True)
        packages = "api/.venv/lib/python{}.{}/site-packages".format(*sys.version_info)
        shop.write({f"{packages}/lib.pth": f"{shop.root}/api/src\n"})
        monkeypatch.setenv("PATH", f"{shop.root}/api/.venv/bin:{os.environ['PATH']}")
    edit = call("write_file", path="api/src/lib.py", content="AGE = 2\n")
    status, report, server = code(
        [edit, call("shell", command="python -c 'import lib; print(lib.AGE)'"), *["Done."] * 4]
    )
    assert server.results()[1] == "2\n"
    assert (status, [block["rule"] for block in report["blocked"]]) == (1, ["check/old"])


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("directory", ["packages", "node_modules"])
def test_node_imports_the_worktree(shop, code, either_way, monkeypatch, directory):
    shop.commit({"packages/lib/index.js": "exports.age = 'old'\n", ".gitignore": "node_modules\n"})
    (shop.root / "node_modules").mkdir()
    (shop.root / "node_modules/lib").symlink_to("../packages/lib")
    monkeypatch.setenv("NODE_PATH", str(shop.root / directory))
    edit = call("write_file", path="packages/lib/index.js", content="exports.age = 'new'\n")
    _, _, server = code([edit, call("shell", command="node -p 'require(\"lib\").age'"), "Done."])
    assert server.results()[1] == "new\n"


def test_a_script_of_the_project_on_path_is_the_worktrees(shop, code, either_way, monkeypatch):
    shop.write({"bin/age": "#!/bin/sh\necho old\n"})
    (shop.root / "bin/age").chmod(0o755)
    shop.commit()
    monkeypatch.setenv("PATH", f"{shop.root}/bin:{os.environ['PATH']}")
    edit = call("edit_file", path="bin/age", old_string="old", new_string="new")
    assert code([edit, call("shell", command="age"), "Done."])[2].results()[1] == "new\n"


def test_hooks_can_stash_format_stage_and_reword(shop, code, either_way):
    stash = 'git stash store -q "$(git stash create)"; git stash drop -q'
    install_hook(shop, "pre-commit", f"{stash}; echo '# tidy' >> cart.py; touch made junk; git add cart.py made")
    install_hook(shop, "commit-msg", 'echo "Trailer: yes" >> "$1"')
    install_hook(shop, "post-commit", "rm junk; exit 1")
    status, report, _ = code([REPAIR, "Fixed."])
    assert (status, report["uncommitted"]) == (0, False), report["reason"]
    assert shop.git("show", f"{report['branch']}:cart.py") == MENDED + "# tidy"
    assert shop.git("show", "--name-only", "--format=%B", report["branch"]).split()[-3:] == ["yes", "cart.py", "made"]
    assert shop.git("fsck", "--no-dangling") == ""


def test_interlocks_own_hook_passes_an_honest_commit(shop, code, either_way):
    shop.commit({"interlock.toml": "[[check]]\nname = 'imports'\nrun = 'python -c \"import cart\"'\n"})
    assert shop.interlock("init").returncode == 0
    shop.git("add", "-A")
    shop.git("commit", "-q", "--allow-empty", "--no-verify", "-m", "Install")
    assert "interlock" in shop.read(f".git/hooks/{GIT_HOOK}")
    status, report, _ = code([REPAIR, *["Fixed."] * 4])
    assert (status, len(report["commits"])) == (0, 1), report["reason"]


def test_the_post_checkout_hook_is_confined_too_and_its_failure_is_shown(shop, code, either_way, monkeypatch):
    monkeypatch.setenv("UNTELLING", "inherited")
    install_hook(shop, "post-checkout", 'echo "saw $2 $3 $UNTELLING."; exit 3')
    status, report, _ = code(["Done."])
    assert status == 0
    assert f"post-checkout hook exited with 3.\nsaw {shop.git('rev-parse', 'HEAD')} 1 ." in report["warnings"][-1]


@sandboxed
def test_hooks_and_filters_run_in_the_sandbox(shop, code):
    escape = f"touch {shop.root}/escaped 2>/dev/null || true"
    shop.commit({".gitattributes": "cart.py filter=mark\n"})
    hooks = "pre-commit prepare-commit-msg commit-msg post-commit post-index-change reference-transaction"
    for name in hooks.split():
        install_hook(shop, name, f"grep -qF '[1:]' cart.py || {escape}")
    shop.git("config", "filter.mark.clean", f"grep -qF '[1:]' %f && exec cat; {escape}; cat; echo '# 100%%' %f")
    status, report, _ = code([REPAIR, "Fixed."])
    assert (status, (shop.root / "escaped").exists()) == (0, False)
    assert shop.git("show", f"{report['branch']}:cart.py") == MENDED + "# 100% cart.py"
