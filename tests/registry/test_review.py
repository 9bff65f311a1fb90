import pytest

from dqkit import DqkitError


def test_a_doubt_waits_until_it_is_decided(registry, batch, groups):
    registry.load(
        batch("a|Acme Inc", "b|Acme LLC", "c|Birch Mills", "d|Birch Mills Holdings"), "air"
    )
    assert registry.doubts()[["company_id", "other_id"]].to_numpy().tolist() == [[1, 2], [3, 4]]
    assert registry.merge(2, 1) == 1
    registry.keep_apart(3, 4)
    registry.load(batch("e|Acme, L.L.C.", "f|Acme", "g|Birch Mills Hldgs"), "air")
    assert groups(registry) == "a b e f, c, d g"
    assert registry.doubts().empty


def test_a_namesake_with_another_zip_or_no_street_is_a_doubt(local, batch):
    lines = [
        "a|Acme",
        "b|Acme Inc|410 Summit Ave|St Paul|MN|55120",
        "c|Acme|",
        "d|Acme|9 Oak St|Fargo|ND|58102",
    ]
    local.load(batch(*lines), "air")
    assert local.doubts()[["company_id", "other_id"]].to_numpy().tolist() == [[1, 2], [1, 3]]


def test_merged_ids_resolve_through_chains_and_each_merge_can_be_undone(registry, batch, groups):
    registry.load(batch("a|Acme|1 Elm St", "b|Birch|2 Elm St", "c|Cedar|3 Elm St"), "air")
    registry.merge(2, 3)
    registry.merge(1, 3)
    assert [registry.resolve(each) for each in (1, 2, 3)] == [1, 1, 1]
    assert registry.merges()[["company_id", "other_id"]].to_numpy().tolist() == [[3, 2], [2, 1]]
    registry.undo(3)
    assert (groups(registry), registry.resolve(3), registry.resolve(2)) == ("a b, c", 3, 1)
    registry.undo(2)
    assert registry.activities()["company_id"].to_list() == [1, 2, 3]
    assert registry.merge(1, 2) == 1


def test_undoing_the_later_merge_keeps_the_earlier(local, batch):
    local.load(batch("a|Acme|1 Elm St", "b|Birch|2 Elm St", "c|Cedar|3 Elm St"), "air")
    local.merge(2, 3)
    local.merge(1, 2)
    local.undo(2)
    assert [local.resolve(each) for each in (1, 2, 3)] == [1, 2, 2]


def test_an_undo_also_frees_a_company_that_the_merge_drew_in(local, batch, groups):
    local.load(batch("a|Acme", "b|Acme Inc", "c|Acme LLC"), "air")
    local.merge(2, 3)
    assert groups(local) == "a b c"
    local.undo(3)
    assert local.activities()["company_id"].to_list() == [1, 2, 3]


def test_a_merge_takes_further_spellings_of_both_and_no_third_form(local, batch, groups):
    local.load(batch("a|Acme Inc", "b|Acme LLC", "c|Acme LP"), "air")
    local.merge(1, 2)
    local.load(
        batch("d|ACME, INC.", "e|Acme L.L.C.", "f|Acme Corp", "g|Acme LLC|410 Summit"), "air"
    )
    assert groups(local) == "a b d e f g, c"
    local.load(batch("h|Acme"), "air")
    assert local.resolve(3) == 3


def test_keeping_two_companies_apart_changes_no_company(local, batch, groups):
    names = ["Acme Inc", "Acme LLC", "Birch", "Acme LLC|410 Summit", "Acme Co|410 N Summit Ave"]
    lines = [f"{at}|{name}" for at, name in enumerate(names)]
    local.load(batch(*lines[:3]), "air")
    local.merge(1, 2)
    local.load(batch(*lines[3:]), "air")
    before = groups(local)
    local.keep_apart(1, 3)
    assert groups(local) == before


def test_no_later_spelling_joins_companies_that_are_kept_apart(local, batch):
    local.load(batch("a|Nrthstr Dairy", "b|Northstar Diaryy", "c|NORTHSTAR DIARYY INC"), "air")
    local.keep_apart(1, 2)
    local.load(batch("d|Northstar Diary", "e|Nrthstr Dairy."), "air")
    ids = local.activities().set_index("activity_id")["company_id"]
    assert ids[list("aebc")].to_list() == [1, 1, 2, 2]
    assert local.merge(1, 2) == 1
    assert len(local.companies()) == 1


def test_a_spelling_that_bridges_two_companies_merges_them(local, batch, groups):
    local.load(batch("a|Nrthstr Dairy", "b|Northstar Diaryy"), "air")
    assert groups(local) == "a, b"
    local.load(batch("c|Northstar Diary"), "air")
    assert (groups(local), local.resolve(2)) == ("a b c", 1)
    local.undo(2)
    local.load(batch("d|Northstar Diaryy Inc"), "air")
    assert local.activities()["company_id"].to_list()[:2] == [1, 2]


def test_a_separated_spelling_takes_its_twins_and_stays_out(local, batch, groups):
    local.load(batch("a|Marten Dairy", "b|Martin Dairy", "c|MARTIN DAIRY"), "air")
    local.cleanse()
    assert local.separate(2) == 2
    local.load(batch("d|Martin Dairy.", "e|Marten Dairy Inc"), "air")
    assert groups(local) == "a e, b c d"
    assert local.companies()["name"].to_list() == ["MARTEN DAIRY INC", "MARTIN DAIRY"]


def test_decisions_that_make_no_sense_are_refused(local, batch):
    local.load(batch("a|Acme"), "air")
    local.cleanse()
    for call, message in [
        (lambda: local.resolve(10**30), "no company"),
        (lambda: local.merge(1, 1), "one company already"),
        (lambda: local.undo(1), "not merged"),
        (lambda: local.separate(1), "nothing to part"),
        (lambda: local.separate(9), "no company has a spelling"),
        (lambda: local.source_report("aire"), 'Did you mean "air"'),
    ]:
        with pytest.raises(DqkitError, match=message):
            call()
