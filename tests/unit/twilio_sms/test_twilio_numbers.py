import pytest

from events.errors import BadUsage
from pagr.gateway.channels.sms.numbers import read_numbers

AMERICAN, BRITISH = "+14155550100", "+447700900000"


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("+1 (415) 555-0123", "+14155550123"),
        ("(415) 555-0123", "+14155550123"),
        ("1.415.555.0123", "+14155550123"),
        ("\u202a+1\u00a0415\u2011555\u20110123\u202c", "+14155550123"),
        ("tel:+1-415-555-0123", "+14155550123"),
        ("+44 (0)7700 900123", "+447700900123"),
        ("0044 7700 900123", "+447700900123"),
        ("011 44 7700 900123", "+447700900123"),
        ("＋８１ ９０ １２３４ ５６７８", "+819012345678"),
    ],
)
def test_numbers_as_people_write_them(typed, number):
    assert read_numbers(AMERICAN, typed) == (AMERICAN, number)


@pytest.mark.parametrize(
    ("sender", "phone", "words"),
    [
        (BRITISH, "415 555 0123", '--to "415 555 0123" has no country code'),
        ("07700 900000", AMERICAN, '--from "07700 900000" has no country code'),
        (AMERICAN, "+1 415 555 012", "not a phone number"),
        (AMERICAN, "+1 415 555 0123 x4", "not a phone number"),
        (AMERICAN, "whatsapp:+14155550123", "not a phone number"),
        (AMERICAN, "", "not a phone number"),
        (AMERICAN, "415-555-0100", "the same number"),
    ],
)
def test_a_doubtful_number_is_refused(sender, phone, words):
    with pytest.raises(BadUsage, match=words):
        read_numbers(sender, phone)
