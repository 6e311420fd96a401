"""Twilio's own SDK is the oracle."""

from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import MultiDict
from twilio.request_validator import RequestValidator

from pagr.gateway.channels.sms.signature import is_signed, signature

texts = st.text(max_size=12)
forms = st.lists(st.tuples(st.sampled_from(["Body", "body", "To", "ToCity"]) | texts, texts))
urls = st.builds(
    "{}://{}{}/v1/sms{}".format,
    st.sampled_from(["https", "http"]),
    st.sampled_from(["gw.example.test", "127.0.0.1"]),
    st.sampled_from(["", ":443", ":80", ":8443"]),
    st.sampled_from(["", "?a=b%20c&d"]),
)


def test_a_known_signature():
    fields = [("ToCity", ""), ("Body", "approve é"), ("From", "+15550001111")]
    signed = signature("test-token", "https://gw.example.test/sms", fields)
    assert signed == "oai212NwnFNKAgk//wgUy+DAgoA="


@given(texts, urls, forms)
def test_it_signs_as_the_sdk_does(token, url, form):
    expected = RequestValidator(token).compute_signature(url, MultiDict(form))
    assert signature(token, url, form) == expected
    assert is_signed(token, url, form, expected)
    assert not is_signed(token + "x", url, form, expected)
    assert not is_signed(token, url, [*form, ("A field more, left blank", "")], expected)


@given(urls, urls, forms, st.none() | texts)
def test_it_accepts_what_the_sdk_accepts(configured, called, form, junk):
    sdk = RequestValidator("token")
    header = sdk.compute_signature(called, MultiDict(form)) if junk is None else junk
    expected = sdk.validate(configured, MultiDict(form), header)
    assert is_signed("token", configured, form, header) == expected


def test_the_port_may_be_there_or_not():
    bare, usual, other = (f"https://[::1]{port}/v1/sms" for port in ("", ":443", ":8443"))
    assert is_signed("token", bare, [], signature("token", usual, []))
    assert is_signed("token", other, [], signature("token", bare, []))
    assert not is_signed("token", bare, [], signature("token", other, []))
