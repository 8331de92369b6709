from fractions import Fraction

import pytest

from dwindle.report.numbers import about, exact_fields, exact_text, percent, precise


def test_exact_text_survives_very_long_numbers():
    assert exact_text(Fraction(-(10**6000) - 1, 10**5000)) == f"-1{'0' * 5999}1/1{'0' * 5000}"
    assert exact_text(Fraction(20)) == "20"


def test_exact_fields_put_a_float_beside_each_value():
    assert exact_fields("mean", Fraction(5, 2)) == {"mean": "5/2", "mean_approx": 2.5}
    assert exact_fields("mean", None) == {"mean": None, "mean_approx": None}
    assert exact_fields("by", {3: Fraction(1, 4)}) == {"by": {"3": "1/4"}, "by_approx": {"3": 0.25}}
    assert exact_fields("mean", Fraction(10**400))["mean_approx"] is None


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (8.256, "8.3"),
        (6, "6"),
        (9.99, "10"),
        (1250.4, "1,250"),
        (3.44e6, "3.4 million"),
        (27 * 10**400, "2.7 × 10^401"),
    ],
)
def test_about(value, text):
    assert about(Fraction(value)) == text


def test_precise():
    assert [precise(value) for value in (Fraction(352, 17), 100, 0, 2.5)] == ["20.71", "100", "0", "2.5"]


def test_only_certainty_reads_as_certain():
    chances = [0, Fraction(1, 10**400), 0.125, 0.5, 1 - Fraction(1, 10**30), 1]
    assert list(map(percent, chances)) == ["0%", "under 0.1%", "12.5%", "50%", "over 99.9%", "100%"]
