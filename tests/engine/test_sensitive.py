import dqkit
from tests.helpers import table


def test_sensitivity_follows_values_through_the_steps():
    steps = [
        {"trim": ["Mail", "town"]},
        {"derive": {"into": "shout", "value": "upper(mail)"}},
        {"copy": {"column": "town", "into": "place"}},
        {"fill": {"column": "other", "from": "shout"}},
        {"rename": {"columns": {"Mail": "address", "tel": "phone"}}},
    ]
    source = table(Mail=["a"], town=["b"], other=[None], tel=["1"])
    run = dqkit.clean(source, dqkit.Rules.of(steps, sensitive=["mail", "phone"])).run
    assert run.sensitive == {"Mail", "address", "shout", "other", "tel", "phone"}
