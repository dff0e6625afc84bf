"""Keeps CI short."""

import pytest


def slow_cases(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]
