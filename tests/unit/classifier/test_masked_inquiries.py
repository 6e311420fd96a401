"""A question or a plan is masked whole, or withheld."""

import pytest

from actors.classifier.inquiries import masked, verdict_for
from events.actions import Place
from events.inquiries import MAX_PLAN_LENGTH, Choice, Plan, Question, Questions
from events.redaction import WINDOW

ROOT = "/home/ada/checkout-api"
PLACE = Place(ROOT, ROOT, "/home/ada", "/home/ada/.pagr")
TOKEN = "ghp_" + "a1B2" * 9
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEY = "-----BEGIN PRIVATE KEY-----\n" + f"{KEY_LINE}\n" * 25 + "-----END PRIVATE KEY-----\n"


def test_every_field_is_masked_and_names_no_root():
    text = f"Use {TOKEN} in {ROOT}/src/a.ts or /home/ada/notes\u202e"
    for inquiry in (Plan(text=text), Questions((Question(text, (Choice(text, text),), text),))):
        shown = masked(inquiry, PLACE)
        assert "src/a.ts" in repr(shown) and "\\\\u202e" in repr(shown)
        assert TOKEN not in repr(shown) and "/home/ada" not in repr(shown)
        assert "a.ts" not in repr(verdict_for(inquiry))


def test_a_label_cannot_pass_for_two():
    shown = masked(Questions((Question("Which?", (Choice("Keep\nB. Delete"),)),)), PLACE)
    assert shown.questions[0].choices == (Choice("Keep B. Delete"),)


@pytest.mark.parametrize("before_the_edge", [-100, 10, 40, 800, 1650])
@pytest.mark.parametrize("filler", ["step\n", "one\n\n"])
def test_a_long_plan_is_whole_and_no_window_splits_a_key(before_the_edge, filler):
    lead = filler * ((WINDOW - before_the_edge) // 5)
    text = masked(Plan(text=f"{lead}{KEY}then {TOKEN}\nThe end."), PLACE).text
    assert text.startswith(lead) and text.endswith("The end.")
    assert KEY_LINE not in text and TOKEN not in text


def test_one_secret_question_withholds_them_all():
    asked = Questions((Question("Which?"), Question("The password?", is_secret=True)))
    assert masked(asked, PLACE) == Questions(withheld="secret")


@pytest.mark.parametrize(
    "inquiry",
    [
        Plan(text=""),
        Plan(text="x\n" * (MAX_PLAN_LENGTH // 2 + 1)),
        Plan(text="x" * WINDOW),
        Plan(text="\x1b\n" * (MAX_PLAN_LENGTH // 2)),  # Too long only once it is escaped.
        Questions(),
        Questions((Question("Which?"),) * 5),
        Questions((Question("Which?", (Choice("x"),) * 13),)),
        Questions((Question("Which?", (Choice("x", "y " * 1500),)),)),
    ],
    ids=range(8),
)
def test_what_cannot_be_shown_whole_is_withheld(inquiry):
    assert masked(inquiry, PLACE) == type(inquiry)(withheld="too_long")
