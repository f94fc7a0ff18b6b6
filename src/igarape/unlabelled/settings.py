"""What the studies with no outcome share."""

from typing import ClassVar

from igarape.splitting.settings import SplitMethod
from igarape.study.schema import TableStudy


class DescriptiveStudy(TableStudy):
    """A study that describes the rows at hand, and so holds none out unless asked to."""

    default_split: ClassVar[SplitMethod] = "none"
