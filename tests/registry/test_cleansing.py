import pytest

import dqkit

HEADER = "Company_ID;Name;Street;City;State;ZIP\n"


def test_the_zip_service_corrects_city_and_state_unless_the_zip_is_in_doubt(registry, batch):
    table = batch(
        "a|Acme|1 Elm St|Seint Poll|MN|55102",
        "b|Birch|2 Elm St|St. Paul|WI|55102",
        "c|Cedar|3 Elm St||MN|55102",
        "d|Dogwood|4 Elm St|Madison|WI|55102",
        "e|Elder|5 Elm St|Duluth|MN|55102",
        "f|Fir|6 Elm St|Saint Paul|MN|55100",
    )
    registry.load(table, "air")
    cleansed = registry.cleanse()
    assert (cleansed.sent, cleansed.corrected, cleansed.awaiting) == (6, 3, 3)
    companies = registry.companies()
    assert companies["status"].to_list() == ["CLEANSED"] * 3 + ["AWAITING_CLEANSING"] * 3
    assert (companies["city"] + companies["state"]).to_list()[:3] == ["SAINT PAULMN"] * 3
    assert registry.activities()["city"][0] == "Seint Poll"


def test_a_cleansed_company_still_takes_the_name_that_most_activities_have(local, batch):
    local.load(batch("a|Northstr Dairy"), "air")
    local.cleanse()
    local.load(batch("b|Northstar Dairy", "c|Northstar Dairy"), "air")
    assert local.companies().loc[0, ["name", "status"]].to_list() == ["NORTHSTAR DAIRY", "CLEANSED"]


def test_a_providers_answers_merge_and_the_merge_can_be_undone(registry, batch, groups, tmp_path):
    registry.load(batch("a|Acme", "b|Acme|410 Summit Ave|St Paul|MN|55120"), "air")
    exchange = dqkit.CsvExchange(tmp_path)
    assert registry.cleanse(exchange).awaiting == 2
    assert dqkit.read(exchange.requests)["zip"].to_list() == ["55102", "55120"]
    exchange.answers.write_text(
        HEADER + "2;Acme, Inc.;410 Summit Avenue;St. Paul;Minn.;55102-1111\n"
    )
    assert registry.cleanse(exchange).companies.merged == 1
    assert dqkit.read(exchange.requests).empty
    assert registry.companies().loc[0, ["name", "zip", "status"]].to_list() == [
        "ACME INC",
        "55102",
        "CLEANSED",
    ]
    registry.load(batch("c|Acme Inc|410 Summit Ave|St Paul|MN|55120"), "air")
    assert (groups(registry), registry.resolve(2)) == ("a b c", 1)
    registry.undo(2)
    registry.cleanse(exchange)
    assert (groups(registry), registry.resolve(2)) == ("a, b c", 2)


@pytest.mark.parametrize(
    "answers",
    [
        "1;Acme;410 Summit Ave;Saint Paul;MN;",
        "1;Acme;;Saint Paul;MN;55102",
        "1;Birch Mills;9 Oak St;Fargo;ND;58102",
        "1;Acme;1 Elm St;Saint Paul;MN;55102\n1;Acme;2 Elm St;Saint Paul;MN;55102",
        "99999999999;Acme;410 Summit Ave;Saint Paul;MN;55102",
    ],
)
def test_an_unusable_answer_leaves_the_company_awaiting(local, batch, tmp_path, answers):
    local.load(batch("a|Acme"), "air")
    (tmp_path / "answers.csv").write_text(f"{HEADER}{answers}\n")
    assert local.cleanse(dqkit.CsvExchange(tmp_path)).unusable > 0
    assert local.companies()["status"].to_list() == ["AWAITING_CLEANSING"]


def test_a_service_of_ones_own_gets_pandas_and_holds_no_lock(local, batch):
    class Provider:
        def cleanse(self, companies):
            local.load(batch("b|Birch|1 Elm St"), "air")
            return companies.assign(name=companies["name"] + " Inc")

    local.load(batch("a|Acme"), "air")
    local.cleanse(Provider())
    assert local.companies()["name"].to_list() == ["ACME INC", "BIRCH"]
