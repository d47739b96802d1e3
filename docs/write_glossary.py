"""Write glossary.md from the tables that the reports read: python docs/write_glossary.py"""

from pathlib import Path

from passerby.experiments.glossary.measures import MEASURES, policy_measures
from passerby.experiments.glossary.methods import METHODS
from passerby.experiments.glossary.words import WORDS

PAGE = Path(__file__).with_name("glossary.md")
TOPICS = {
    "behaviours": "Methods for behaviours",
    "encounters": "Methods for encounters",
    "forecasts": "Predictors",
    "traffic": "Methods for traffic",
    "policies": "Built-in policies",
    "walking": "Models of walking",
}


def table(heading, columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return f"{heading}\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def measure_row(one):
    return one.label, one.better or "", one.meaning + " **It compares a model with itself.**" * one.self_scored


def page():
    parts = ["# Glossary\n\nEach report defines the terms that it uses, in the same words as this page.\n"]
    parts += [table(f"## {heading}", ["Term", "Meaning"], words.items()) for heading, words in WORDS.items()]
    parts.append("## Scores\n")
    for heading, measures in ({"Episodes of policies": policy_measures()} | MEASURES).items():
        parts.append(table(f"### {heading}", ["Measure", "Better", "Meaning"], map(measure_row, measures)))
    parts.append("## Methods\n")
    for topic, heading in TOPICS.items():
        rows = [(f"`{name}`", meaning) for name, meaning in METHODS[topic].items()]
        parts.append(table(f"### {heading}", ["Name", "What it does"], rows))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
