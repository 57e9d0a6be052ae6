import csv
from pathlib import Path

import pytest

import firstrate as package
from firstrate.errors import InputError
from firstrate.methods.registry import STRATEGIES
from firstrate.serving import content_models

ASK = "ask", "--method", "bayes_prior"


def saved(name="my_ratings.csv"):
    with Path(name).open(encoding="utf-8") as file:
        return [(row["item"], row["rating"]) for row in csv.DictReader(file)]


def test_an_interview_saves_what_recommend_reads(firstrate):
    result = firstrate(*ASK, "--questions", 2, typed="9\n\neleven\n11\n2,5\n7\n")
    assert [rating for _, rating in saved()] == ["9", "", "2.5"]
    assert result.stdout.count("Type a number from 0 to 10, Enter") == 2
    assert result.stdout.endswith(firstrate("recommend", "my_ratings.csv", *ASK[1:]).stdout)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_resuming_asks_what_one_sitting_would(firstrate, strategy):
    words = *ASK, "--strategy", strategy
    firstrate(*words, "--ratings", "whole.csv", typed="\n9\n\n0\n5\n")
    for typed in ("", "\n", "9\n\nq\n", "0\n5\n"):
        firstrate(*words, typed=typed)
    assert saved() == saved("whole.csv")
    assert len(dict(saved())) == 5


def test_ctrl_c_loses_nothing(firstrate, monkeypatch):
    replies = ["4", "8"]

    def typing(prompt):
        if not replies:
            raise KeyboardInterrupt
        return replies.pop()

    monkeypatch.setattr("builtins.input", typing)
    result = firstrate(*ASK)
    assert (result.exit_code, [rating for _, rating in saved()]) == (130, ["8", "4"])
    assert "saved in my_ratings.csv" in result.stdout


@pytest.mark.parametrize("strategy", ["informative", "spanning", "random"])
def test_a_catalogue_asks_the_best_known_first_and_all_once(
    firstrate, catalogue_file, monkeypatch, strategy
):
    monkeypatch.setattr(content_models, "POOL", 8)
    alone = {"source": ("--catalogue", catalogue_file)}
    firstrate("ask", "--ratings", "popular.csv", "--strategy", "popular", typed="\n" * 8, **alone)
    result = firstrate("ask", "--questions", 99, "--strategy", strategy, typed="5\n" * 50, **alone)
    assert dict(saved()[:8]).keys() == dict(saved("popular.csv")).keys()
    assert len(dict(saved())) == len(saved()) == 40
    assert {"id:7": "5"}.items() <= dict(saved()).items()  # Another film is called 7.
    assert "\x1b" not in result.stdout
    assert "nothing to recommend" in firstrate(*ASK).stderr


def test_a_hand_typed_file_is_extended_and_its_original_kept(firstrate):
    original = "# mine\ntitle;rating;remark\nle cafe;7,5;good\n"
    Path("mine.csv").write_text(original)
    firstrate(*ASK, "--ratings", "mine.csv", typed="3\n")
    assert Path("mine.original.csv").read_text() == original
    assert saved("mine.csv")[0] == ("8", "7.5")
    assert len(saved("mine.csv")) == 2


def test_a_last_line_without_its_end_is_kept(firstrate):
    Path("my_ratings.csv").write_text("item,rating,title\n1,3,Film")
    firstrate(*ASK, typed="4\n")
    assert [rating for _, rating in saved()] == ["3", "4"]


def test_a_file_that_cannot_be_read_is_left_alone(firstrate):
    Path("my_ratings.csv").write_text("no such film,3\n")
    with pytest.raises(InputError, match="not in the catalogue"):
        firstrate(*ASK, typed="4\n")
    assert Path("my_ratings.csv").read_text() == "no such film,3\n"


def test_a_file_that_excel_saved_again_stays_in_one_encoding(firstrate):
    Path("my_ratings.csv").write_bytes("item,rating,title\r\n8,3,Café\r\n".encode("cp1252"))
    firstrate(*ASK, typed="4\n")
    assert [rating for _, rating in saved()] == ["3", "4"]


def test_a_model_file_asks_what_its_questions_say(firstrate, data):
    model, answers = package.fit("newcomer", data, "interview", cores=1, questions=[0, 3]), {}
    model.save("films.model")
    for reply in (None, 9, None, 1):
        answers[model.questions(answers, 1)["item"][0]] = reply
    source = "--model", "films.model"
    result = firstrate("ask", "--questions", 2, typed="\n9\nno\n1\n", source=source)
    assert [item.removeprefix("id:") for item, _ in saved()] == [*answers]
    listed = firstrate("recommend", "my_ratings.csv", source=source).stdout
    assert result.stdout.endswith(listed)
    items = [line.split()[-1] for line in listed.splitlines()[2:]]
    assert items == model.recommend(answers)["item"].tolist()


def test_events_are_asked_about_with_yes_and_no(firstrate, events):
    package.fit("popular", events).save("shop.model")
    source = "--model", "shop.model"
    result = firstrate("ask", "-n", 40, "--questions", 2, typed="n\n7\n\nY\n", source=source)
    assert [rating for _, rating in saved()] == ["0", "", "1"]
    assert result.stdout.count("Type y or n, Enter") == 1
    no, unknown, yes = (item.removeprefix("id:") for item, _ in saved())
    listed = {line.split()[-1] for line in result.stdout.splitlines()[-38:]}
    assert {no, unknown, yes} & listed == {unknown}
