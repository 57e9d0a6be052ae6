import hashlib
import json

import pytest

from benchmarks import full_size_files
from firstrate.config.datasets import Dataset
from firstrate.datasets import releases
from firstrate.datasets.features.restaurant_attributes import DEFAULTS
from firstrate.errors import InputError
from tests.datasets.helper import run, tarred, write, zipped

FLAGS = "|0|0|0|0|0|1|0|0|1" + "|0" * 10
MOVIELENS = {
    "csv": {
        "ratings.csv": "userId,movieId,rating,timestamp\r\n1,19,4.0,5\r\n2,7,3.0,6\r\n",
        "movies.csv": 'movieId,title,genres\n19,"Café: Beta, The (1995)",Comedy|Drama\n'
        "7,Untitled,(no genres listed)\n",
        "tags.csv": "not read",
    },
    "dat": {
        "ratings.dat": "1::19::4::5\n2::7::3::6\n",
        "movies.dat": b"19::Caf\xe9: Beta, The (1995)::Comedy|Drama\n7::Untitled::\n",
    },
    "100k": {
        "u.data": "1\t19\t4\t5\n2\t7\t3\t6\n",
        "u.item": f"19|Café: Beta, The (1995)|01-Jan-1995||http://x{FLAGS}\n"
        f"7|Untitled||||1{'|0' * 18}\n".encode("latin-1"),
    },
}
GENOME = MOVIELENS["csv"] | {
    "genome-tags.csv": "tagId,tag\n1,007\n2,dark\n3,slow\n",
    "genome-scores.csv": "movieId,tagId,relevance\n19,1,0.5\n19,2,0.49975\n19,3,0.7\n",
}


def packed(folder, files, packing):
    nested = {f"release/{name}": content for name, content in files.items()}
    if packing == "folder":
        write(folder / "source", nested)
    else:
        write(folder, {"source": zipped(nested) if packing == "zip" else tarred(nested, True)})
    return folder


@pytest.mark.parametrize("packing", ["folder", "zip", "tar"])
@pytest.mark.parametrize("layout", MOVIELENS)
def test_movielens(tmp_path, layout, packing):
    result = run(packed(tmp_path, MOVIELENS[layout], packing), format="movielens", source="source")
    assert result.ratings == {("1", "19"): 4, ("2", "7"): 3}
    assert result.titles == {"19": "Café: Beta, The (1995)", "7": "Untitled"}
    assert result.attributes == {"19": {"Comedy", "Drama", "1990s"}, "7": set()}
    assert result.card["scale"]["step"] == (0.5 if layout == "csv" else 1)
    assert result.card["release"] is None
    assert str(tmp_path) not in json.dumps(result.card)


@pytest.mark.parametrize(
    ("settings", "kind", "expected"),
    [
        ({}, "genome", {"007", "slow"}),
        ({"threshold": 0.7}, "genome", {"slow"}),
        ({"genome": False, "decades": False}, "genres and decades", {"Comedy", "Drama"}),
    ],
)
def test_the_genome_replaces_genres(tmp_path, settings, kind, expected):
    result = run(write(tmp_path, GENOME), format="movielens", source=".", attributes=settings)
    assert (result.summary["kind"], result.attributes["19"]) == (kind, expected)


def test_a_release_is_recognised_by_its_counts_or_a_verified_download(tmp_path, monkeypatch):
    write(tmp_path, {"a.zip": zipped(MOVIELENS["dat"])})
    keys = {"format": "movielens", "source": "ml-1m", "downloaded": tmp_path / "a.zip"}
    assert run(tmp_path, **keys).card["release"] == "ml-1m"
    assert run(tmp_path, **keys, checksum="md5:" + "0" * 32).card["release"] is None
    small = releases.RELEASES["ml-1m"]._replace(counts=(2, 2, 2))
    monkeypatch.setitem(releases.RELEASES, "ml-1m", small)
    assert run(tmp_path, format="movielens", source="a.zip").card["release"] == "ml-1m"


def test_a_local_archive_must_have_the_given_checksum(tmp_path):
    content = zipped(MOVIELENS["dat"])
    checksum = f"sha256:{hashlib.sha256(content).hexdigest()}"
    keys = {"format": "movielens", "source": "a.zip"}
    card = run(write(tmp_path, {"a.zip": content}), **keys, checksum=checksum).card
    assert card["checksums"] == {"a.zip": checksum}
    with pytest.raises(InputError, match="has the checksum md5:"):
        run(tmp_path, **keys, checksum="0" * 32)


FILMS = {
    "training_set/mv_0000001.txt": "1:\n30,3,2005-09-06\n6,5,2005-05-13\n",
    "training_set/mv_0000002.txt": "2:\n30,2,2004-01-01\n30,4,2005-01-01\n",
}
TITLES = {"movie_titles.txt": b"1,2003,Caf\xe9, Cake, and Tea\n2,NULL,Undated\n"}
PROBE = {"probe.txt": "1:\n30\n", "qualifying.txt": "1:\n9,2005-01-01\n"}
NETFLIX = {
    "original": ({"training_set.tar": tarred(FILMS)} | TITLES | PROBE, "tar"),
    "half unpacked": ({"training_set.tar": tarred(FILMS)} | TITLES | PROBE, "folder"),
    "unpacked beside its tar": ({"training_set.tar": tarred(FILMS)} | FILMS | TITLES, "folder"),
    "Kaggle": (
        {
            "combined_data_1.txt": "".join(FILMS.values()),
            "movie_titles.csv": next(iter(TITLES.values())),
        }
        | PROBE,
        "zip",
    ),
}


@pytest.mark.parametrize("layout", NETFLIX)
def test_netflix(tmp_path, layout):
    result = run(packed(tmp_path, *NETFLIX[layout]), format="netflix", source="source")
    assert result.ratings == {("30", "1"): 3, ("6", "1"): 5, ("30", "2"): 4}
    assert result.titles == {"1": "Café, Cake, and Tea (2003)", "2": "Undated"}
    assert result.attributes == {"1": {"2000s"}, "2": set()}


@pytest.mark.parametrize(
    ("content", "line"),
    [("30,3,2005-09-06\n", 1), ("1:\n30\n", 2), ("1:\n\n30,3,x,y\n", 3), ("1:\n30,9,x\n", 2)],
)
def test_a_bad_netflix_line_is_named(tmp_path, content, line):
    with pytest.raises(InputError, match=f"combined_data_1.txt, line {line}: "):
        run(write(tmp_path, {"combined_data_1.txt": content}), format="netflix", source=".")


PLACES = {
    2016: (
        ["Thai", "Restaurants"],
        {"Price Range": 2, "Take-out": True, "Wi-Fi": "free", "Alcohol": "none", "Has TV": False}
        | {"Parking": {"lot": True, "valet": False}, "Takes Reservations": True},
    ),
    2017: (
        ["Thai", "Restaurants"],
        [
            *["RestaurantsPriceRange2: 2", "RestaurantsTakeOut: True", "WiFi: free"],
            *["Alcohol: none", "BusinessParking: {'lot': True}", "RestaurantsReservations: True"],
        ],
    ),
    2022: (
        "Thai, Restaurants",
        {"RestaurantsPriceRange2": "2", "RestaurantsTakeOut": "True", "WiFi": "u'free'"}
        | {"Alcohol": "'none'", "HasTV": "None", "Caters": "False", "DriveThru": "u'no'"}
        | {"BusinessParking": "{'lot': True, 'valet': None}", "RestaurantsReservations": "True"},
    ),
}


def yelp_files(year=2022, extra=""):
    categories, attributes = PLACES[year]
    places = [
        {"business_id": "-a", "name": "Café", "categories": categories, "attributes": attributes},
        {"business_id": "b", "name": "Shop", "categories": None, "attributes": None},
    ]
    reviews = [("-u", "-a", 2.0, "2019-01-01"), ("-u", "-a", 4, "2020-01-01"), ("v", "b", 5, None)]
    keys = ["user_id", "business_id", "stars", "date"]
    reviews = [dict(zip(keys, review, strict=True), text='"Nice"\n') for review in reviews]
    return {
        "yelp_academic_dataset_review.json": "\n".join(map(json.dumps, reviews)) + extra,
        "yelp_academic_dataset_business.json": "\n".join(map(json.dumps, places)),
    }


@pytest.mark.parametrize("year", PLACES)
def test_yelp(tmp_path, year):
    archive = zipped({"Yelp JSON/yelp_dataset.tar": tarred(yelp_files(year), gzipped=True)})
    result = run(write(tmp_path, {"Yelp-JSON.zip": archive}), format="yelp")
    assert result.ratings == {("-u", "-a"): 4}
    assert result.attributes == {
        "-a": {"Thai", "price=medium", "take out", "wifi", "parking", "reservations"}
    }
    assert (result.changed("later"), result.changed("category")) == (1, 1)
    assert (result.titles, result.summary["kind"]) == ({"-a": "Café"}, "restaurant")


def test_yelp_settings(tmp_path):
    keys = {"format": "yelp", "source": "."}
    write(tmp_path, yelp_files(extra="\n\n"))
    result = run(tmp_path, **keys, category="", attributes={"include": ["wifi=free"]})
    assert result.attributes == {"-a": {"wifi=free"}, "b": set()}
    assert len(set(DEFAULTS)) == 51
    with pytest.raises(InputError, match="Did you mean 'Restaurants'"):
        run(tmp_path, **keys, category="Restaurant")


def test_a_cut_yelp_line_is_named(tmp_path):
    write(tmp_path, yelp_files(extra='\n{"user_id": "w", "busi'))
    with pytest.raises(InputError, match=r"review.json, line 4: .* cut short"):
        run(tmp_path, format="yelp", source=".")


def test_a_folder_depends_only_on_the_files_that_are_read(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(write(tmp_path, GENOME)))
    found = releases.input_files(Dataset(format="movielens", source="~"), tmp_path / "elsewhere")
    assert {path.name for path in found} == set(GENOME) - {"tags.csv"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": "yelp"}, r"Accept the terms.*data/raw/Yelp-JSON.zip"),
        ({"format": "movielens", "source": "ml-25"}, "Did you mean 'ml-25m'"),
        ({"format": "movielens", "source": "."}, "several data sets"),
        ({"format": "netflix", "source": "a"}, "holds no training_set.tar"),
        ({"format": "demo", "item_list": "ids.txt"}, "item_list: ids.txt does not exist"),
    ],
)
def test_missing_files_are_explained(tmp_path, monkeypatch, keys, message):
    monkeypatch.chdir(write(tmp_path, {"a/u.data": "", "b/u.data": ""}))
    with pytest.raises(InputError, match=message):
        releases.input_files(Dataset(**keys), tmp_path)


@pytest.mark.parametrize(
    ("name", "form"),
    [("ml-25m.zip", "movielens"), ("Yelp-JSON.zip", "yelp"), ("netflix-kaggle", "netflix")],
)
def test_the_generated_benchmark_files_are_read(tmp_path, name, form):
    full_size_files.generate(name, tmp_path, share=0.0005)
    result = run(tmp_path, format=form, source=name)
    assert result.card["ratings"] > 100
    assert result.summary["attributes"] > 0


@pytest.mark.parametrize(
    "titles",
    [
        '1,2003,"Café, Cake, and Tea"\n2,NULL,Undated\n,,\n',
        '"1";"2003";"Café, Cake, and Tea"\n"2";"NULL";"Undated"\n',
        "1, 2003, Café, Cake, and Tea\n2, NULL, Undated,,\n",
    ],
)
def test_netflix_files_that_were_saved_again(tmp_path, titles):
    ratings = "1: \n30,3,2005-09-06 \n\n2:\n30,2,2004-01-01\n\n \n"
    write(tmp_path, {"combined_data_1.txt": ratings, "movie_titles.csv": titles})
    result = run(tmp_path, format="netflix", source=".")
    assert result.ratings == {("30", "1"): 3, ("30", "2"): 2}
    assert result.titles == {"1": "Café, Cake, and Tea (2003)", "2": "Undated"}


def test_an_item_list_from_a_spreadsheet(tmp_path):
    write(tmp_path, MOVIELENS["csv"] | {"list.csv": 'movieId,\r\n"19",\r\n,\r\n', "none.csv": ""})
    keys = {"format": "movielens", "source": "."}
    assert run(tmp_path, **keys, item_list="list.csv").ratings == {("1", "19"): 4}
    with pytest.raises(InputError, match=r"none\.csv lists no items"):
        run(tmp_path, **keys, item_list="none.csv")


def test_ml_10m_has_half_stars_in_the_layout_of_ml_1m(tmp_path):
    whole = "".join(f"{user}::19::4::5\n" for user in range(2000))
    files = {"ml-10M100K/ratings.dat": f"{whole}7::7::0.5::6\n"}
    result = run(write(tmp_path, {"a.zip": zipped(files)}), format="movielens", source="a.zip")
    assert (result.ratings["7", "7"], result.data.scale) == (0.5, (0.5, 5, 0.5))
