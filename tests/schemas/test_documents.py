import contextlib
from typing import Annotated, Literal

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas import documents
from schemas.errors import InputError


class Sample(msgspec.Struct):
    word: str = ""
    flag: bool = False
    size: Annotated[float, msgspec.Meta(gt=0)] = 1.0
    count: int | None = None
    kind: Literal["latest", "lossless"] = "latest"
    point: tuple[float, float] = (0, 0)
    names: list[str] = []


def read(text):
    return documents.convert(documents.parse(text, "text"), Sample, "it")


def test_the_wanted_type_decides_what_a_scalar_means():
    text = "{word: no, flag: On, size: 1e3, count: ~, kind: LOSSLESS, point: [1, -.5], names: 010}"
    assert read(text) == Sample("no", True, 1000.0, None, "lossless", (1, -0.5), ["010"])


def test_a_number_may_be_hexadecimal_as_an_i2c_address_is():
    assert read("count: 0x41").count == 65
    with pytest.raises(InputError, match='must be a number, not "0x4G"'):
        read("count: 0x4G")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("size: 0", "more than 0"),
        ("size: nan", "finite"),
        ("count: 1.5", "whole number"),
        ("point: [1]", "needs 2 values"),
        ("word: [a]", "a single value"),
        ("names:\n\t- a", "a tab"),
        ("size:\xa01\nword: a", "Line 1 has a no-break space"),
        ("word: año".encode("latin-1"), "not UTF-8"),
        ("[" * 5000, "nested deeper|nesting depth"),
        ("&a [*a]", "nested deeper"),
        ("names: [" + "a," * 300_000 + "]", "more than the limit of 200000 values"),
        ("size: " + "x" * 100_000, "x…x"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(28)), "aliases"),
    ],
    ids=range(13),
)
def test_bad_input_names_its_cause(text, error):
    with pytest.raises(InputError, match=error):
        read(text)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "big.yaml").write_text("#" * (documents.MAX_BYTES + 1))
    with pytest.raises(InputError, match="larger than"):
        documents.load(tmp_path / "big.yaml", Sample)


@given(
    st.lists(
        st.sampled_from([*Sample.__struct_fields__, *":[]{},-&*!\"'\n\t ", ": ", "1", "1e999", "²", "ñ"])
    )
)
def test_any_text_gives_a_value_or_an_input_error(pieces):
    with contextlib.suppress(InputError):
        assert isinstance(read("".join(pieces)), Sample)


def test_a_pasted_markdown_fence_is_named():
    with pytest.raises(InputError, match="delete the lines of ```"):
        read("```yaml\nsize: 1\n```")
