from repositories import Checkout


def test_the_flow_repairs_only_when_live_and_tells_prefect_only_counts(project, model, prefect):
    from gradeloop.flows.repair import repair

    checkout, config = Checkout(project, model), str(project.folder / "gradeloop.toml")

    assert (repair(config, return_state=True).message, model.requests) == ("1 to try", [])
    assert repair(config, live=True, return_state=True).message == "1 to try, 1 waiting"
    assert checkout.records()[0]["branch"] == "gradeloop-repair-1"
