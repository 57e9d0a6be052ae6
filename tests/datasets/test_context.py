"""What is known of users on arrival, from their first row or from a file of users."""

from itertools import permutations

import pytest

import firstrate
from firstrate.datasets.card_lines import card_lines
from firstrate.errors import InputError
from tests.datasets.helper import run_log, write

HEADER = "CustomerID,item,time,device\n"
ROWS = ["ann,a,2,tv\n", "ann,b,1,phone\n", "ann,c,1,desk\n", "bob,a,3,(not set)\nbob,b,4,tv\n"]
LOG = HEADER + "".join(ROWS)


def known(folder, log=LOG, users=None, **keys):
    if users is not None:
        keys["users"] = write(folder, {"users.csv": users}) / "users.csv"
    return run_log(folder, log, **keys).data.user_table.to_pydict()


def test_the_first_row_counts_in_any_order_of_rows(tmp_path):
    for rows in permutations(ROWS):
        found = known(tmp_path, HEADER + "".join(rows), context=["device"])
        assert found == {"user": ["ann", "bob"], "device": ["desk", None]}


def test_without_times_the_first_row_is_the_files(tmp_path):
    log = "user,item,device\nann,a,tv\nann,b,desk\n"
    assert known(tmp_path, log, context="device")["device"] == ["tv"]


def test_a_row_that_is_not_kept_is_no_first_row(tmp_path):
    keep = {"time": {"min": 2}}
    assert known(tmp_path, context="device", keep=keep)["device"] == ["tv", None]


def test_a_file_of_users_goes_before_the_log_and_may_lack_some(tmp_path):
    users = "id,CustomerID,Country,secret\n1,eve,FR,x\n2,ann,NA,x\n2,ann,NA,y\n3,NA,FR,\n4,NA,DE,\n"
    found = known(tmp_path, users=users, context=["country", "device"])
    assert found == {"user": ["ann", "bob"], "country": ["NA", None], "device": ["desk", None]}
    found = known(tmp_path, users="user,device\nbob,car\n", context="device")
    assert found["device"] == [None, "car"]


def test_an_accent_may_be_spelled_in_either_way(tmp_path):
    found = known(tmp_path, "user,item\nzo\u00e9,a\n", "user,age\nzoe\u0301,30\n", context="age")
    assert found["age"] == ["30"]


def test_a_file_of_users_that_context_does_not_name_is_pointed_out(tmp_path):
    write(tmp_path, {"users.csv": "user,age\nann,30\n"})
    lines = card_lines(run_log(tmp_path, LOG, users="users.csv").card)
    assert "`users` is not used, as `context` names none of its columns." in lines


@pytest.mark.parametrize(
    ("users", "context", "message"),
    [
        (None, "devise", "context: .* has no column 'devise'. Did you mean 'device'"),
        (None, "time", "context: 'time' is the user, the item, the rating or the time"),
        ("user,age\nann,30\nann,31\n", "age", "lists the user 'ann' again, with another 'age'"),
        ("user,age\neve,30\n", "age", "none of its ids is a user of the log"),
        ("who,age\nann,30\n", "age", "there is no user column among 'who', 'age'"),
        ("", "age", "users: the file is empty"),
    ],
)
def test_a_context_that_cannot_be_read_is_explained(tmp_path, users, context, message):
    with pytest.raises(InputError, match=message):
        known(tmp_path, users=users, context=context)


@pytest.mark.parametrize("context", [["a", "a"], ["user"]])
def test_a_context_names_each_column_once(context):
    with pytest.raises(InputError, match="must name each column once"):
        firstrate.load(format="events", events="log.csv", context=context)
