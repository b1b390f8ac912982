"""Publishing changes of state to the callbacks that redraw a display.

A topic is a class attribute, such as `Session.run` or `Selection.data_changed`, so a type checker catches a wrong name.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol, Self, overload

DEFERRED_CALLS_PER_TICK = 2


class Topic:
    """An event without a value."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name


class Publisher(Protocol):
    @property
    def dispatcher(self) -> UpdateDispatcher: ...


class _Missing(Enum):
    MISSING = auto()


class Published[Value](Topic):
    """An attribute whose changes are published. On an instance it is the value, and on the class it is the topic.

    All instances share `default`, so it must not be modified. Without one, the attribute is absent until it is set.
    """

    def __init__(self, default: Value | _Missing = _Missing.MISSING) -> None:
        self._default = default

    def get_value(self, instance: Publisher) -> Value:
        value: Value | _Missing = vars(instance).get(self.name, self._default)
        if isinstance(value, _Missing):
            raise AttributeError(f"{type(instance).__name__}.{self.name} has no value yet.")
        return value

    def set_value(self, instance: Publisher, value: Value) -> None:
        previous_value = vars(instance).get(self.name, self._default)
        vars(instance)[self.name] = value
        # Arrays, and tuples that may hold them, have no Boolean equality. They are compared by identity.
        is_comparable = isinstance(value, Hashable) and not isinstance(value, tuple) and value is not None
        if not (value is previous_value or (is_comparable and value == previous_value)):
            instance.dispatcher.publish(self)

    @overload
    def __get__(self, instance: None, owner: type) -> Self: ...
    @overload
    def __get__(self, instance: Publisher, owner: type) -> Value: ...
    def __get__(self, instance: Publisher | None, owner: type) -> Self | Value:
        return self if instance is None else self.get_value(instance)

    def __set__(self, instance: Publisher, value: Value) -> None:
        self.set_value(instance, value)


class Scope(Enum):
    """The lifetime of a subscription."""

    VIEW = auto()
    """Until the view is replaced."""
    SESSION = auto()


@dataclass(frozen=True, eq=False, kw_only=True)
class Subscription:
    callback: Callable[[], object]
    topics: frozenset[Topic]
    scope: Scope
    is_ready: Callable[[], bool]
    """While it is False, a call stays pending."""
    is_deferred: Callable[[], bool]
    """If it is True when a call is due, the call waits for `run_deferred_calls`."""


class UpdateDispatcher:
    """Calls pending callbacks in the order of subscription, each once however many of its topics were published.

    Calls do not nest: what a callback publishes is delivered after it returns. So the state of a view, which
    subscribes first, is consistent before any of its panels is redrawn.
    """

    def __init__(self) -> None:
        self._subscriptions: list[Subscription] = []
        self._pending: set[Subscription] = set()
        self._deferred: dict[Subscription, None] = {}
        """An ordered set."""
        self._suspension_depth = 0

    def add_subscription(self, subscription: Subscription, *, call_now: bool) -> None:
        self._subscriptions.append(subscription)
        if call_now and subscription.is_ready():
            with self.coalesce_updates():
                self._call_or_defer(subscription)
        elif call_now:
            self._pending.add(subscription)

    def release_view_subscriptions(self) -> None:
        self._subscriptions = [each for each in self._subscriptions if each.scope is Scope.SESSION]
        self._pending = {each for each in self._pending if each.scope is Scope.SESSION}
        self._deferred = {each: None for each in self._deferred if each.scope is Scope.SESSION}

    def publish(self, *topics: Topic) -> None:
        with self.coalesce_updates():
            self._pending.update(each for each in self._subscriptions if not each.topics.isdisjoint(topics))

    @contextmanager
    def coalesce_updates(self) -> Iterator[None]:
        """Deliver what is published in the block at its end, so that no callback sees a partial change."""
        self._suspension_depth += 1
        try:
            yield
        finally:
            try:
                if self._suspension_depth == 1:
                    self._deliver_pending()
            finally:
                self._suspension_depth -= 1

    def run_deferred_calls(self) -> None:
        """Run the oldest few, so that no user input waits for all of them."""
        with self.coalesce_updates():
            for subscription in list(self._deferred)[:DEFERRED_CALLS_PER_TICK]:
                del self._deferred[subscription]
                if subscription.is_ready():
                    subscription.callback()
                else:
                    self._pending.add(subscription)

    def _deliver_pending(self) -> None:
        """A callback that raises does not leave the others stale. The first exception is raised at the end."""
        first_error: Exception | None = None
        while subscription := self._find_next_ready():
            self._pending.remove(subscription)
            try:
                self._call_or_defer(subscription)
            except Exception as error:
                first_error = first_error or error
        if first_error is not None:
            raise first_error

    def _find_next_ready(self) -> Subscription | None:
        return next((each for each in self._subscriptions if each in self._pending and each.is_ready()), None)

    def _call_or_defer(self, subscription: Subscription) -> None:
        if subscription.is_deferred():
            self._deferred[subscription] = None
        else:
            self._deferred.pop(subscription, None)
            subscription.callback()
