"""Reads a report from its files alone, and lists what would puzzle a reader. tests/conftest.py runs it on every one."""

import html
import re

import pandas as pd

from passerby.experiments.glossary.measures import definitions, measure
from passerby.experiments.glossary.methods import METHODS

OF_METHODS, OF_MEASURES = {"method", "policy", "predictor", "model"}, {"measure", "metric"}
BUILT_IN = {name for methods in METHODS.values() for name in methods}
SIGNED = {"differences.csv", "gaps.csv"}
NOT_MEASURES = {"tracks"}  # a column of plain counts


def faults(page):
    text = page.read_text("utf-8")
    body = text[text.index("<h1>") : text.index("<footer>")]
    defined = set(texts(r"<dt>(?:<i.*?</i>)?(.*?)</dt>", body))
    methods, measures, found = set(), set(), []
    for file in texts(r'href="([^"]*\.csv)">CSV', body):
        table = pd.read_csv(page.with_name(file))
        methods |= {name for column in OF_METHODS & set(table) for name in table[column]}
        for column in OF_MEASURES & set(table):
            measures |= set(table[column])
            found += [] if file in SIGNED else impossible_intervals(table, column)
    shown = texts(r"<th[^>]*>(.*?)(?: <small>|</th>)", body)
    for file in texts(r'href="([^"]*\.svg)">SVG', body):
        shown += texts("<!-- (.*?) -->", page.with_name(file).read_text("utf-8"))
    methods |= BUILT_IN & set(shown)
    measures |= {name for name in set(shown) - NOT_MEASURES for one in definitions(name)[:1] if one.label in name}

    found += [f"the method {name} is not defined" for name in sorted(methods - defined)]
    for name in sorted(measures):
        if not (entries := definitions(name)) or not {entry.label for entry in entries} <= defined:
            found.append(f"the measure {name} is not defined")
    colours = dict(re.findall(r'<dt><i style="background: (.*?)"></i>(.*?)</dt>', body))
    if len(colours) < len(set(re.findall(r'"></i>(.*?)</dt>', body))):
        found.append("two methods have one colour")
    if not re.search("simulated|record", " ".join(texts('<p class="about">(.*?)</p>', body))):
        found.append("it does not say whether the data are simulated or recorded")
    if body.find("<img") > body.find('class="findings"'):
        found.append("the findings come before the first picture")
    if any(measure(name).self_scored for name in measures) and "compare a model with itself" not in body:
        found.append("it does not warn of scores that compare a model with itself")
    return found


def impossible_intervals(table, column):
    rows = table[[column, "low", "high"]].to_numpy()
    return [
        f"the interval of {name} is {low} to {high}"
        for name, low, high in rows
        if low < measure(name).limits[0] or high > measure(name).limits[1]
    ]


def texts(pattern, source):
    return [html.unescape(match) for match in re.findall(pattern, source)]
