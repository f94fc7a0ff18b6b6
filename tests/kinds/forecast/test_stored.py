"""A forecaster that an earlier release stored forecasts as it did then."""

from pathlib import Path

from pytest import approx

from igarape.lifecycle.model import open_stored


def test_a_stored_forecaster_gives_the_same_forecast():
    made = open_stored(Path(__file__).with_name("forecaster.skops").read_bytes()).forecast().table
    assert made[["prediction", "lower", "upper"]].sum().tolist() == approx([592.19801, 562.91038, 618.76664], rel=1e-6)
