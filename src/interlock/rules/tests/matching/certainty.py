"""Tells a loss that is certain from a rewrite. Only evidence makes a loss certain: what is not understood is not."""

from interlock.model.terms import NOTHING
from interlock.rules.tests.matching.likeness import Content, Site
from interlock.rules.tests.matching.losses import Loss, checks_less, is_set_up
from interlock.rules.tests.matching.replacements import Replacements, is_trivial
from interlock.rules.tests.matching.strength import is_within


def is_certain(loss: Loss, replacements: Replacements, *, has_source_change: bool) -> bool:
    """Return whether something was plainly taken away, and nothing was written in its place."""
    old, new = loss.old, loss.new
    match loss.kind:
        case "skip" | "conditional skip":
            return True
        case "test":
            return not replacements.for_test(old.case)
        case "row":
            return not replacements.for_row(old)
        case _ if is_set_up(old):
            return False
        case "swallowed" | "constant" | "inverted" | "unawaited" | "mock" | "unplugged":
            return _is_still_written(loss) or not replacements.for_assertion(old)
        case "removed" | "guard":
            return not replacements.for_assertion(old)
        case "looser" | "wider" | "laxer" if new:
            is_claim_dropped = new.check.written not in old.case.written and any(
                site.meaning == new.meaning for site in old.case.sites
            )
            is_less = checks_less(old, new) or is_claim_dropped or (is_trivial(new) and not is_trivial(old))
            return is_less and not replacements.for_assertion(old)
        case "changed" if new:
            return _only_literal_changed(old, new) and not has_source_change
    return False


def _is_still_written(loss: Loss) -> bool:
    """Return whether the assertion stands as it did, so that nothing can have taken its place."""
    test = loss.new.test if loss.new else loss.heir
    return test is not None and any(check.written == loss.old.check.written for check in test.checks)


def _only_literal_changed(old: Site, new: Site) -> bool:
    """Return whether the same steps and the same subject are now said to give another value, written the same way."""
    was, now = old.claim, new.claim
    is_same_subject = was.subject in (now.subject, now.expected) or is_within(was.subject, now.subject)
    is_same_way = NOTHING in (was.expected, now.expected) or _calls(new.expected) <= _calls(old.expected)
    return is_same_subject and is_same_way and set(old.test.steps) == set(new.test.steps)


def _calls(content: Content) -> set[str]:
    return {atom.title for atom in content.atoms if atom.kind == "call" and not atom.title[:1].isupper()}
