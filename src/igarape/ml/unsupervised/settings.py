"""What the studies with no outcome share."""

from typing import ClassVar

from igarape.data.split_settings import SplitMethod
from igarape.data.study import TableStudy


class DescriptiveStudy(TableStudy):
    """A study that describes the rows at hand, and so holds none out unless asked to."""

    default_split: ClassVar[SplitMethod] = "none"
