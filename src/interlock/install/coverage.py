"""What interlock cannot guard in a repository."""

from collections import Counter

from interlock.codebase.tree import Tree
from interlock.git.repository import Repository
from interlock.git.snapshots import Disk
from interlock.languages.unread import unread_test_language
from interlock.model.globs import matches
from interlock.model.text import plural
from interlock.policy.settings import Policy


def unread_test_languages(repository: Repository, policy: Policy) -> dict[str, int]:
    """The number of test files in each language that is not read, most first."""
    tree = Tree(Disk(repository.git), policy.test_paths)
    languages = {path: unread_test_language(path, is_test=tree.is_test(path)) for path in tree.paths()}
    counts = Counter(language for path, language in languages.items() if language and not matches(path, policy.exclude))
    return dict(counts.most_common())


def unread_tests_note(counts: dict[str, int]) -> str:
    languages = ", ".join(f"{language} ({plural(count, 'file')})" for language, count in counts.items())
    return (
        f"interlock does not read the tests in {languages}. The gates name a change to them, but cannot tell whether "
        "it weakens them. To have such a change wait for you, list those files under `protect`."
    )
