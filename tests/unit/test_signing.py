from events.canonical import canonical_json
from events.signing import Signer, is_signed

PUBLIC_KEY = "O2onvM62pC1io6jQKm8Nc2UyFXcd4kOmOsBIoYtZ2ik"
SIGNATURE = "7SivSaBWLVsq4A0Q4keez4PFY8lk6VY0rTFTQgXBlkG6Zm2WTkhBp9vcPwJfomI6du9oJ77S4j-6yLr6qr8MDw"
MESSAGE = canonical_json({"b": "é\n", "a": [1, True]})


def test_the_protocols_vector():
    signer = Signer(bytes(32))
    assert '{"a":[1,true],"b":"é\\n"}'.encode() == MESSAGE
    assert (signer.public_key, signer.sign(MESSAGE)) == (PUBLIC_KEY, SIGNATURE)
    assert is_signed(PUBLIC_KEY, MESSAGE, SIGNATURE)


def test_anything_else_is_unsigned():
    assert not is_signed(PUBLIC_KEY, MESSAGE + b" ", SIGNATURE)
    for spelling in ("", "é", SIGNATURE + "==", SIGNATURE[:-1]):
        assert not is_signed(PUBLIC_KEY, MESSAGE, spelling)
        assert not is_signed(spelling, MESSAGE, SIGNATURE)
