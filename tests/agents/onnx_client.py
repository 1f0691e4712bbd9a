"""A client of an exported model, written from docs/clients.md without the product's code."""

import json
import os

import numpy as np
import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
onnxruntime = pytest.importorskip("onnxruntime")


def encoded(description, view):
    numbers = np.full(description["size"], description["absent"], np.float32)

    def write(field, value, steps, index):
        if value is None:
            return
        if not steps:
            number = (
                field["names"].index(value)
                if "names" in field
                else len(value)
                if type(value) is list
                else value
            )
            numbers[field["start"] + (np.ravel_multi_index(index, field["shape"]) if index else 0)] = number
        elif steps[0] == "*":
            for place, item in enumerate(value):
                write(field, item, steps[1:], (*index, place))
        else:
            write(field, value.get(steps[0]), steps[1:], index)

    for field in description["fields"]:
        write(field, view, field["path"].split("."), ())
    return numbers


def session_of(model):
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, settings)


def client_of(model):
    """From a view to the outputs by name, and the description."""
    session = session_of(model)
    description = json.loads(session.get_modelmeta().custom_metadata_map["commonground"])

    def outputs(view):
        values = session.run(None, {"view": encoded(description["input"], view)})
        return dict(zip((each.name for each in session.get_outputs()), values, strict=True))

    return outputs, description
