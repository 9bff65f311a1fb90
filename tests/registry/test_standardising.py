import pandas as pd
import pytest

import dqkit

USUAL = {"name": "Acme", "street": "1 Elm St", "city": "Boston", "state": "MA", "zip": "02116"}
CASES = {
    "street": {
        **{f"410 Summit {word}": "410 SUMMIT AVE" for word in ("Ave.", "avenue", "Av", "AVN")},
        "7 St. Charles St.": "7 SAINT CHARLES ST",
        "7 N. St Charles Street, Apartment 4B": "7 N SAINT CHARLES ST APT 4B",
        "1 New Orchard Road": "1 NEW ORCHARD RD",
        "1 North Avenue": "1 NORTH AVE",
        "1 Avenue North": "1 AVENUE NORTH",
        "12 West Lake Drive Southeast Suite 200": "12 W LAKE DR SE STE 200",
        "5 Office Park Circle, 3rd Floor": "5 OFFICE PARK CIR 3RD FL",
        "5 Main Street #4": "5 MAIN ST #4",
        "Main Street": "MAIN ST",
        "P.O. Box 12": "PO BOX 12",
        "9 County Road 12": "9 COUNTY ROAD 12",
    },
    "name": {
        **{
            f"Acme {word}": "ACME CORP" for word in ("Corp.", "Corporation", "corpn", "Corperation")
        },
        "St. Charles Bakery, L.L.C.": "SAINT CHARLES BAKERY LLC",
        "Main St. Deli": "MAIN ST DELI",
        "Int’l Biz Svcs": "INTERNATIONAL BUSINESS SERVICES",
        "I.B.M.": "IBM",
        "The Limited Inc": "THE LIMITED INC",
        "Müller & Söhne Co.,Ltd.": "MULLER AND SOHNE CO LTD",
        "FEDEX, Inc.": "FEDERAL EXPRESS INC",
        "FedEx Freight": "FEDEX FREIGHT",
    },
    "city": {"St. Paul": "SAINT PAUL", "Ft Worth": "FORT WORTH"},
    "state": {"Minnesota": "MN", "n.y.": "NY", "Mass.": "MA", " west  virginia": "WV"},
    "zip": dict.fromkeys(["2116", "2116.0", "02116-1722", "21161722", "02116 1722"], "02116"),
}


@pytest.mark.parametrize("column", CASES)
def test_the_rule_file_standardises(root, column):
    table = pd.DataFrame(USUAL | {column: list(CASES[column])})
    clean = dqkit.clean(table, root / "rules/companies.yml").clean
    assert dict(zip(CASES[column], clean[column], strict=True)) == CASES[column]
    again = dqkit.clean(clean[list(USUAL)], root / "rules/companies.yml")
    assert again.changes.empty


def test_the_last_four_digits_are_kept(root):
    result = dqkit.clean(pd.DataFrame([USUAL | {"zip": "021161722"}]), root / "rules/companies.yml")
    assert result.clean.loc[0, ["zip", "zip4"]].to_list() == ["02116", "1722"]


def test_an_alias_of_two_names_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text('alias,name\nBig Blue,One\n"BIG BLUE, INC.",Two\n')
    (tmp_path / "r.yml").write_text("version: 1\nsteps:\n- alias: {columns: name, file: a.csv}\n")
    with pytest.raises(dqkit.DqkitError, match="alias of two names"):
        dqkit.Rules.load(tmp_path / "r.yml")
