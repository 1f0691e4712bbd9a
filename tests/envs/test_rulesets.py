"""Ruleset files of every game, and `commonground rules`."""

import re
import tomllib
from pathlib import Path

import pytest

from commonground.envs import InputError, find_game
from tests.cli.running import run
from tests.envs.tables import every_game

SAMPLES = Path(__file__).parents[1] / "samples"
# For each game: a house value, and a printed one.
HOUSE = {"common-ground": "actions.defend_cost", "tragedy": "common.solo_seats"}
PRINTED = {"common-ground": "setup.capital", "tragedy": "private.limit"}


@pytest.fixture
def saved(tmp_path):
    def save(text, **how):
        (tmp_path / "mine.toml").write_text(text, **how)
        return tmp_path / "mine.toml"

    return save


def refusal(game, source):
    with pytest.raises(InputError) as error:
        game.ruleset.load(source)
    return str(error.value)


@every_game
def test_every_default_value_is_marked_printed_or_house(game):
    lines = [line for line in game.ruleset.default_file.read_text().splitlines() if re.match(r"\w+ = ", line)]
    unmarked = [line.split()[0] for line in lines if not re.search(r" # (printed|read|house)(: \S.*)?$", line)]
    assert unmarked == ["version", "game"]
    assert len(lines) - 2 == len(game.ruleset.default().flat())


@every_game
def test_a_file_needs_only_the_values_that_differ(game, saved):
    default = game.ruleset.default()
    assert game.ruleset.load(saved(f"{HOUSE[game.name]} = 5")).flat() == default.flat() | {HOUSE[game.name]: 5}
    assert game.ruleset.load(saved("")) == default


@every_game
@pytest.mark.parametrize(
    ("text", "how"),
    [
        ("[{section}]\n{key} = 5\n", {"encoding": "utf-8-sig"}),
        ("[{section}]\n{key} = 5\n", {"newline": "\r\n"}),
        ("\n\n  [ {section} ]  \n\n\t{key}=5   # mine", {}),
        ("GAME = ' {GAME} '\n[{SECTION}]\n{KEY} = 5", {}),
        ("[{section}]\n'{spaced}' = 5", {}),
    ],
    ids=["bom", "crlf", "spaces", "capitals", "spaced key"],
)
def test_files_as_people_save_them_read_the_same(game, saved, text, how):
    section, key = HOUSE[game.name].split(".")
    words = {"section": section, "key": key, "game": game.name, "spaced": key.replace("_", " ").title()}
    file = saved(text.format(**words, **{name.upper(): word.upper() for name, word in words.items()}), **how)
    assert game.ruleset.load(file).changes() == {section: {key: 5}}


@every_game
def test_an_unknown_key_or_section_is_refused_with_the_nearest(game, saved):
    section, key = HOUSE[game.name].split(".")
    message = refusal(game, saved(f"{section}.{key}x = 1"))
    assert message.endswith(f"mine.toml: {section}.{key}x is not a known key. Did you mean '{key}'?")
    assert f"Did you mean '{section}'?" in refusal(game, saved(f"{section}x.{key} = 1"))


@every_game
@pytest.mark.parametrize(
    "value", ["-1", "100000", "2.5", "'3'", "true", "[3]", "{ a = 1 }", "nan", "2030-01-01"]
)
def test_an_impossible_value_is_refused_with_its_key(game, saved, value):
    assert f"mine.toml: {HOUSE[game.name]}: " in refusal(game, saved(f"{HOUSE[game.name]} = {value}"))


@every_game
def test_every_number_has_a_limit_both_ways(game):
    default = game.ruleset.default()
    # Entries of one table share their limits, so one of each will do.
    keys = {(key.split(".")[0], key.split(".")[-1]): key for key in default.flat()}.values()
    for key in keys:
        value = default.flat()[key]
        for extreme in (30_000, -30_000):
            if type(value) is int or (isinstance(value, list) and type(value[0]) is int):
                with pytest.raises(InputError, match=key):
                    default.with_values({key: extreme if type(value) is int else [*value[:-1], extreme]})


@every_game
@pytest.mark.parametrize(
    ("text", "how", "cause"),
    [
        ("version = 2", {}, "version"),
        ("game = 'chess'", {}, "game is 'chess'"),
        ("a = 1\nb = ", {}, "not valid TOML"),
        ("my_key = 1\nMY-KEY = 2", {}, "'my_key' is given twice"),
        ("#" * 1_000_001, {}, "limit of 1,000,000 bytes"),
    ],
    ids=["version", "game", "syntax", "twice", "size"],
)
def test_an_unusable_file_is_refused_with_its_name_and_the_cause(game, saved, text, how, cause):
    message = refusal(game, saved(text, **how))
    assert "mine.toml" in message
    assert cause in message


@every_game
def test_what_is_no_file_is_refused(game, tmp_path):
    assert "Cannot read" in refusal(game, tmp_path / "missing.toml")
    assert "no sheet or CSV file" in refusal(game, tmp_path)
    assert "a path or a mapping" in refusal(game, 7)


def test_the_stored_sample_loads_and_its_printed_values_are_still_the_defaults():
    """The rule tests play the sample, so this carries their verdict over to the default ruleset."""
    shown = run(
        "rules", "common-ground", "--ruleset", SAMPLES / "common_ground_ruleset_v1.toml", "--json"
    ).json()
    assert [row["key"] for row in shown["values"] if row["changed"] and row["origin"] == "printed"] == []


@every_game
def test_the_table_shows_each_value_with_its_origin(game):
    out = run("rules", game.name).out
    assert re.search(rf"{HOUSE[game.name]} +\d+ +house", out)
    assert re.search(rf"{PRINTED[game.name]} +\d+ +printed", out)
    assert "variant of the game" not in out


@every_game
def test_json_lists_every_value_and_marks_the_changed_ones(game):
    usual = run("rules", game.name, "--json").json()
    assert {row["key"]: row["value"] for row in usual["values"]} == game.ruleset.default().flat()
    assert (usual["variant"], any(row["changed"] for row in usual["values"])) == (False, False)
    mine = run("rules", game.name, "--json", "--set", f"{HOUSE[game.name]}=5").json()
    changed = [(row["key"], row["value"], row["origin"]) for row in mine["values"] if row["changed"]]
    assert (changed, mine["variant"]) == ([(HOUSE[game.name], 5, "house")], False)
    assert mine["hash"] != usual["hash"]


@every_game
def test_changing_a_printed_value_makes_a_variant(game, saved):
    out = run("rules", game.name, "--ruleset", saved(f"{PRINTED[game.name]} = 3")).out
    assert re.search(rf"{PRINTED[game.name]} +3 +yours \(was printed", out)
    assert "variant of the game" in out


@every_game
def test_toml_prints_the_commented_default_file(game):
    assert run("rules", game.name, "--toml").out == game.ruleset.default_file.read_text()


@every_game
def test_toml_with_changes_loads_back_the_same_and_set_overrides_the_file(game, saved):
    house, printed = HOUSE[game.name], PRINTED[game.name]
    out = run(
        "rules", game.name, "--toml", "--ruleset", saved(f"{house} = 4\n{printed} = 3"), "--set", f"{house}=5"
    ).out
    assert game.ruleset.load(saved(out)) == game.ruleset.default().with_values({house: 5, printed: 3})


def test_toml_with_added_entries_and_awkward_names_loads_back_the_same(saved):
    file = saved(
        """
        assets.landmark.name = 'Café "[bold]" # \\ 🌍'
        setup.unowned = ["Tar Sands Rim"]
        assets.tar_sands = {name="Tar", kind="Fossil", heat="dirty", cost=1, yield=9, legacy=-3, supply=2}
        scenarios.boom = { title = "Boom", effects = ["spawn tar_sands delta", "Dial 3"] }
        weather.hail = { title = "Hail", kinds = ["farm"] }
        """,
        encoding="utf-8",
    )
    before = run("rules", "common-ground", "--ruleset", file, "--json").json()
    assert 'Café \\"[bold]\\"' in run("rules", "common-ground", "--ruleset", file).out
    out = run("rules", "common-ground", "--ruleset", file, "--toml").out
    assert tomllib.loads(out)["scenarios"]["boom"]["effects"] == ["spawn tar_sands delta", "dial +3"]
    assert run("rules", "common-ground", "--ruleset", saved(out, encoding="utf-8"), "--json").json() == before


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["chess"], "The games are common-ground"),
        (["common-ground", "--toml", "--json"], "only one of"),
        (["common-ground", "--set", "setup.ppm"], "KEY=VALUE"),
        (["common-ground", "--json", "--set", "setup.capitol=3"], "Did you mean 'capital'?"),
        (
            ["tragedy", "--ruleset", SAMPLES / "common_ground_ruleset_v1.toml"],
            "a ruleset for tragedy is needed",
        ),
    ],
)
def test_the_command_refuses_on_stderr_without_a_traceback(words, cause):
    ran = run("rules", *words)
    assert (ran.code != 0, ran.out) == (True, "")
    assert cause in ran.err
    assert "Traceback" not in ran.err


def test_a_number_of_thousands_of_digits_is_refused_in_a_sentence(tmp_path):
    (tmp_path / "big.toml").write_text("[setup]\ncapital = " + "9" * 5000)
    (tmp_path / "big.json").write_text("9" * 5000)
    for words in (
        ["rules", "common-ground", "--ruleset", tmp_path / "big.toml"],
        ["rules", "common-ground", "--set", "setup.capital=" + "9" * 5000],
        ["sweep", "common-ground", "--vary", "setup.capital=" + "9" * 5000],
        ["replay", tmp_path / "big.json"],
    ):
        assert run(*words).code == 2


def test_what_is_being_pickled_does_not_change_as_a_ruleset_is_used():
    box = find_game("common-ground").ruleset.default().with_values({"vote.margin": 2})
    pickled = box.__getstate__()["__dict__"]
    names = list(pickled)
    assert box.fingerprint
    assert list(pickled) == names != list(vars(box))
