"""The onboarding screen: a case worked on paper, and that a strategy sees only its answers."""

import numpy as np
import pandas as pd
import pytest

import firstrate
from firstrate import InputError
from firstrate.collaborative.live.plain_lists import Popular
from firstrate.core.training import Training
from firstrate.methods.interfaces import own_method
from firstrate.methods.method import STRATEGY
from firstrate.methods.registry import STRATEGIES
from firstrate.metrics import metric_named
from firstrate.ranking.judging import Judge
from firstrate.splits.given_n import other_users, split_users
from firstrate.splits.interview import cases, interviewed
from tests.project import made_up_data

OWN = '''
class Backwards:
    """Asks from the last item to the first, and gives up after a like."""

    def fit(self, training):
        self.width = len(training.items)

    def ask(self, profile, count):
        asked = {*profile.items, *profile.unknown}
        left = [item for item in range(self.width)[::-1] if item not in asked]
        return [] if (profile.ratings >= 4).any() else left[:count]
'''


class Spy:
    """Notes all that it is given, and lets all of it decide the next question."""

    trainings, profiles = [], []

    def fit(self, training):
        Spy.trainings.append(training)
        self.width = len(training.items)

    def ask(self, profile, count):
        Spy.profiles.append(profile)
        left = np.setdiff1d(np.arange(self.width), [*profile.items, *profile.unknown])
        return np.roll(left, -int(7 * profile.ratings.sum()))[:count]


class Untied:
    def fit(self, training):
        self.scores = np.arange(len(training.items))

    def score(self, profile):
        return self.scores


@pytest.fixture(scope="module")
def data():
    return made_up_data()


@pytest.fixture(scope="module")
def fold(data):
    split = split_users(data, 15, 1, 10, 0, 0).reset_index(drop=True)
    return other_users(data, split, 0, 1, None, 0), split


def interview(training, split, name, count=8):
    method = STRATEGIES.get(name) or own_method(name, Spy, {}, {}, None)
    return interviewed(training, split, 0, count, name, {STRATEGY: method})


def asked_in(rows):
    return rows[rows["role"] == "asked"].reset_index(drop=True)


def test_a_case_worked_on_paper():
    # Five training users rated a, four rated b, and so on down to e.
    rows = [(f"t{user}", item, 3) for user in range(5) for item in "abcde"[: 5 - user]]
    frame = pd.DataFrame(rows, columns=["user", "item", "rating"])
    training = Training.of(firstrate.load(format="table", ratings=frame, scale=(1, 5, 1)), None, 0)
    # Each can answer for their first two items. Nobody in training has met "new".
    histories = {"ann": {"b": 2, "d": 5, "a": 5, "c": 1, "e": 4}, "bob": {"a": 4, "new": 5}}
    histories["bob"] |= {"c": 5, "b": 3}
    split = pd.DataFrame(
        (user, 0, item, float(rating), position)
        for user, history in histories.items()
        for position, (item, rating) in enumerate(history.items())
    ).set_axis(["user", "fold", "item", "rating", "position"], axis=1)
    whole = interview(training, split, "popular", 3)
    every = cases(training, whole, [0, 1, 3])
    by_size = {size: every.part(np.flatnonzero(every.sizes == size)) for size in (0, 1, 3)}

    def spelled(sets):
        ids = np.append(training.items, every.further_items)
        return ["".join(ids[sets.row(user)]) for user in range(2)]

    assert spelled(by_size[0].shown.rated) == spelled(by_size[0].shown.unknown) == ["", ""]
    assert spelled(by_size[1].shown.rated) == ["", "a"]
    # Ann rated a and c, but in her other half.
    assert spelled(by_size[3].shown.unknown) == ["ac", "bc"]
    assert spelled(by_size[3].shown.rated) == ["b", "a"]
    assert by_size[3].shown.ratings.tolist() == [2, 4]
    for judged in by_size.values():
        assert spelled(judged.hidden) == ["bd", "anew"] and spelled(judged.relevant) == ["ae", "c"]
        # Ann's list is a, c, e, and Bob's is b, c, d, e.
        [scores] = Judge(training, judged, [metric_named("p@3")]).scores_of(Popular().fit(training))
        assert scores == pytest.approx([2 / 3, 1 / 3])
    told = [(it["item"], it["known_share"]) for it in whole.attrs["tables"]["questions"]]
    assert told == [("a", 0.5), ("b", 0.5), ("c", 0)]


@pytest.mark.parametrize("name", [*STRATEGIES, "spy"])
def test_no_rating_that_was_not_asked_for_changes_a_question(fold, name):
    training, split = fold
    whole = interview(training, split, name)
    asked, halves = asked_in(whole), whole[: len(split)]
    pairs = pd.MultiIndex.from_frame(asked[["user", "item"]])
    was_asked = pd.MultiIndex.from_frame(split[["user", "item"]]).isin(pairs)
    answered = was_asked & (halves["role"] == "known")
    assert answered.sum() == asked["rating"].notna().sum() > 0
    for others in ({"rating": 6 - split["rating"]}, {"item": "x" + split["item"]}):
        changed = split.assign(**others).mask(answered, split)
        pd.testing.assert_frame_equal(asked_in(interview(training, changed, name)), asked)
    turned = split.assign(rating=split["rating"].mask(answered, 6 - split["rating"]))
    follows = not asked_in(interview(training, turned, name))["item"].equals(asked["item"])
    assert follows == (name in ("adaptive", "spy"))


def test_a_strategy_is_given_other_users_and_the_answers_to_its_own_questions(data):
    Spy.trainings.clear(), Spy.profiles.clear()
    result = firstrate.evaluate(data, "interview", ["popular"], ask=Spy, users=15, questions=[4])
    [training] = Spy.trainings
    assert len(training.users) == 45 and not set(training.users) & set(result.users["user"])
    profiles = list(Spy.profiles)

    def sent(profile):
        return dict(zip(profile.items, profile.ratings, strict=True)) | dict.fromkeys(
            profile.unknown
        )

    # Every profile is an earlier one, and one answer to the question that the spy then chose.
    spy = Spy()
    spy.fit(training)
    before = [(sent(it), spy.ask(it, 1)[0]) for it in profiles]
    for answers in filter(None, map(sent, profiles)):
        assert any(answers == old | {item: answers.get(item, 0)} for old, item in before)
    assert max(len(sent(it)) for it in profiles) == 3 and any(len(it.items) for it in profiles)


def test_the_whole_first_half_is_on_no_list(data, fold):
    whole = interview(*fold, "popular")
    keys = {"users": 15, "questions": [0, 10], "predictions": True}
    sweep = {"ask": ["random", "adaptive"]}
    result = firstrate.evaluate(data, "interview", [Untied], sweep=sweep, **keys)
    met = result.predictions.merge(whole[whole["role"] != "asked"], on=["user", "item"])
    assert set(met["role"]) == {"test"}
    # So a list that ignores the answers scores the same, whatever is asked and however much.
    assert (result.scores.groupby(["user", "metric"])["value"].nunique() == 1).all()


def test_an_own_strategy_runs_from_a_config_as_from_python(project, data):
    (project.folder / "backwards.py").write_text(OWN)
    keys = {"users": 15, "questions": [0, 3, 99], "methods": ["knn"]}
    study = {"protocol": "interview", "dataset": "mine", "sweep": {"ask": ["mine", "varied"]}}
    varied = {"class": "designed", "params": {"variety": 1}}
    project.set("methods", {"mine": {"class": "backwards.Backwards"}, "varied": varied})
    project.set("studies", {"screen": study | keys}).run()
    ran = firstrate.load_results(project.folder / "results" / "screen")
    namespace = {}
    exec(OWN, namespace)
    sweep = {"ask": {"mine": namespace["Backwards"], "varied": varied}}
    called = firstrate.evaluate(data, "interview", sweep=sweep, **keys)
    pd.testing.assert_frame_equal(ran.scores, called.scores)
    pd.testing.assert_frame_equal(ran.questions, called.questions)

    columns = ["variant", "fold", "strategy", "position", "item", "title", "known_share"]
    assert list(ran.questions) == columns
    mine = ran.questions[ran.questions["strategy"] == "mine"]
    assert mine["item"].tolist() == list(data.items[::-1])
    assert mine["position"].tolist() == list(range(1, 41))
    assert (mine["title"] == "Film " + mine["item"]).all()
    # Those who were asked no more know nothing more.
    assert mine["known_share"][:10].sum() > 1 > mine["known_share"][20:].sum()


def test_what_cannot_work_is_refused(data):
    events = pd.DataFrame({"user": np.arange(40) // 4, "item": np.arange(40) % 7})
    log = firstrate.load(format="events", events=events)
    with pytest.raises(InputError, match="'resolving' needs item attributes"):
        firstrate.evaluate(log, "interview", ["popular"], ask="resolving", users=2, questions=[2])
    with pytest.raises(InputError, match="Keep `questions` at 3 or less"):
        firstrate.evaluate(log, "interview", ["popular"])
    with pytest.raises(InputError, match=r"'desined' is no asking strategy.*designed"):
        firstrate.evaluate(data, "interview", ["popular"], ask="desined")
