"""Remember recent results, so that nothing is computed twice."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

Value = TypeVar("Value")


class Memo(OrderedDict[Hashable, Any]):
    """Keeps the `size` results that were used last. `functools.lru_cache` has no separate key."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def recall(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self:
            self[key] = make()
        self.move_to_end(key)
        while len(self) > self.size:
            self.popitem(last=False)
        return cast(Value, self[key])
