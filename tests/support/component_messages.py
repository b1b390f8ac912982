"""Delivering a browser's message to a Panel component, without a browser."""

from panel.models.esm import DataEvent


def deliver_message(component, **data):
    component._process_event(DataEvent(model=None, data=data))
