from passerby.experiments.behaviours import studies as behaviour_studies
from passerby.report.behaviour_studies import add_method_study, add_sensor_study, introduce_study
from passerby.report.page import report_page


def test_the_sensor_study_shows_that_noise_hurts_extrapolation(monkeypatch, tmp_path):
    monkeypatch.setattr(behaviour_studies, "SENSORS", {"tracker.noise": (0.0, 0.3)})
    table = behaviour_studies.sensor_study(seeds=1, days=1)
    named = table.query("method == 'constant velocity'").set_index("at")["mean"]
    assert named[0.0] > named[0.3]
    with report_page("Sensors", tmp_path / "out") as page:
        introduce_study(page, "sensors", None)
        add_sensor_study(page, table)
    assert len(page.findings) == 3


def test_the_transfer_study_shows_that_learning_in_place_is_best(tmp_path):
    table = behaviour_studies.transfer_study(seeds=1, days=3)
    agreement = table.query("measure == 'agreement with true kinds of route'").set_index("method")["mean"]
    assert agreement.idxmax() == "default, learned here"
    with report_page("Transfer", tmp_path / "out") as page:
        introduce_study(page, "transfer", None)
        add_method_study(page, table)
    assert page.findings[0].startswith("agreement with true kinds of route: default, learned here")
