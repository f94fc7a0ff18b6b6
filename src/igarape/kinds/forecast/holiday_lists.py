"""The holidays of a place, from the `holidays` package."""

from collections.abc import Iterable
from datetime import date

from igarape.core.errors import nearest
from igarape.core.text import text


def holidays_of(place: str, years: Iterable[int]) -> dict[date, str]:
    """Return the holidays of a country, as `BR`, or of one of its states, as `BR-AM`. Carnival is an optional one."""
    import holidays

    country, _, state = place.partition("-")
    try:
        known = holidays.country_holidays(country)
    except NotImplementedError:
        raise ValueError(
            text("there are no holidays for '{country}'. Give a country's code, such as BR, or BR-AM.", country=country)
        ) from None
    states = {name.upper(): name for name in known.subdivisions}
    if state and state not in states:
        raise ValueError(
            text("{country} has no state '{state}'. {hint}", country=country, state=state, hint=nearest(state, states))
        )
    categories = [name for name in ("public", "optional") if name in known.supported_categories]
    # Named, or the names would follow the computer's language.
    language = known.default_language
    return holidays.country_holidays(country, states.get(state), years, language=language, categories=categories)
