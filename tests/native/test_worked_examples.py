"""Textbook cases, through the public functions."""

import pytest

import causalbridge as cb


def sets(found):
    return sorted(map(sorted, found))


def test_adjustment():
    g = cb.graph("Z1->D, Z2->D, Z2->Z3, Z3->Y, D->M, M->Y, D->Z4")
    assert sets(cb.adjustment_sets(g, "D", "Y")) == [["Z2"], ["Z3"]]
    assert cb.adjustment_set(g, "D", "Y", prefer="optimal") == {"Z3"}
    assert len(list(cb.adjustment_sets(g, "D", "Y", minimal=False, criterion="backdoor"))) == 6
    assert len(list(cb.adjustment_sets(g, "D", "Y", minimal=False))) == 12
    assert not cb.is_adjustment_set(g, "D", "Y", {"Z2", "M"})


@pytest.mark.parametrize(
    ("text", "z", "kind", "path"),
    [
        ("D -> M -> Y", "M", "mediator", "D -> M -> Y"),
        ("D -> Y; D -> Z <- Y", "Z", "collider", "D -> Z <- Y"),
        ("D -> M -> Y; M -> Z", "Z", "descendant", "M -> Z"),
        ("D -> Y; D <- C -> Y", (), "confounder", "D <- C -> Y"),
        ("Y -> D", (), "reversed", "D <- Y"),
    ],
)
def test_each_mistake_is_named_with_its_path(text, z, kind, path):
    mistake = cb.adjustment_mistake(text, "D", "Y", z)
    assert (mistake.kind, str(mistake.path)) == (kind, path)
    assert str(mistake).endswith(path)


def test_schooling():
    g = cb.graph("Ability->Education->Experience->Earnings, Ability->Earnings, Education->Earnings")
    assert not cb.d_separated(g, "Education", "Earnings")
    assert not cb.d_separated(g, "Education", "Earnings", "Ability")
    assert not cb.d_separated(g, "Ability", "Experience")
    assert cb.d_separated(g, "Ability", "Experience", "Education")
    assert cb.adjustment_set(cb.graph(g, latents="Ability"), "Education", "Earnings") is None


def test_paths():
    g = cb.graph("A->B, A->C, B->D, C->D, D->E")

    def open_ones(given):
        return [str(path) for path in cb.paths(g, "A", "E", given) if path.is_open]

    assert open_ones(()) == ["A -> B -> D -> E", "A -> C -> D -> E"]
    assert open_ones("D") == open_ones({"B", "C"}) == []
    assert open_ones("B") == ["A -> C -> D -> E"]


def test_frontdoor():
    g = cb.graph("D->M->Y, U->D, U->Y", latents="U")
    assert cb.adjustment_set(g, "D", "Y") is None
    assert cb.frontdoor_set(g, "D", "Y") == {"M"}
    two = cb.graph("D->M1->M2->Y, U->D, U->Y", latents="U")
    assert sets(cb.frontdoor_sets(two, "D", "Y")) == [["M1"], ["M1", "M2"], ["M2"]]


def test_bad_controls():
    g = cb.graph("D<-U->Y, D<-X1->Y, D<-X2->Y, D->M->Y, D->Z<-Y", latents="U")
    assert cb.adjustment_set(g, "D", "Y") is None
    assert cb.frontdoor_set(g, "D", "Y") == {"M"}
    assert cb.frontdoor_set(g.add([("D", "Y")]), "D", "Y") is None
    assert cb.adjustment_set(g.remove(nodes="U"), "D", "Y") == {"X1", "X2"}


def test_napkin_has_neither_kind_of_set():
    g = cb.graph("W->R->X->Y, W<->X, W<->Y")
    assert cb.adjustment_set(g, "X", "Y") is cb.frontdoor_set(g, "X", "Y") is None


def test_five_nodes():
    g = cb.graph("A->C, A->D, B->D, C->D", nodes="E")
    assert cb.cpdag(g) == cb.graph("A--C, A->D, B->D, C->D", nodes="E")
    assert cb.pag(g) == cb.graph("A o-o C, A o-> D, B o-> D, C o-> D", nodes="E")


def test_chain_and_fork():
    assert cb.markov_equivalent("A->B->C", "A<-B<-C")
    assert cb.markov_equivalent("A->B->C", "A<-B->C")
    assert not cb.markov_equivalent("A->B->C", "A->B<-C")
    assert cb.cpdag("A->B<-C").edges == cb.graph("A->B<-C").edges


def test_two_confounded_variables():
    g = cb.graph("D<-U->Y", latents="U")
    assert cb.mag(g).edges == (("D", "<->", "Y"),)
    assert cb.pag(g).edges == (("D", "o-o", "Y"),)


@pytest.mark.parametrize("as_object", [True, False], ids=["fast path", "through the query"])
@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (cb.d_separated, ("Smokng", "Y"), "no node 'Smokng'. Did you mean 'Smoking'"),
        (cb.d_separated, ("Smoking", "Y", ["Y"]), "'Y' is named twice"),
        (cb.d_separated, ([], "Y"), "x is empty"),
        (cb.d_separated, ([["Smoking"]], "Y"), "string or an integer"),
        (cb.is_adjustment_set, ("Smoking", "Smoking", ()), "named twice"),
        (cb.adjustment_set, ("U", "Y"), "treatment 'U' is latent"),
        (cb.adjustment_set, ("Smoking", "Y", "best"), "Unknown preference 'best'"),
        (cb.adjustment_sets, ("Smoking", "U"), "outcome 'U' is latent"),
        (cb.frontdoor_set, ("U", "Y"), "treatment 'U' is latent"),
        (cb.instruments, ("U", "Y"), "treatment 'U' is latent"),
    ],
)
def test_bad_questions(function, arguments, message, as_object):
    text = "dag { U [latent] U -> Smoking -> Y }"
    with pytest.raises(cb.BridgeError, match=message):
        function(cb.graph(text) if as_object else text, *arguments)


def test_a_query_names_the_kinds_that_it_takes():
    with pytest.raises(cb.QueryError, match="not defined on a graph of kind PAG"):
        cb.frontdoor_set("A o-> B", "A", "B")


def test_repeated_names_are_harmless():
    assert cb.d_separated(cb.graph("A -> B -> C"), ["A"] * 50, "C", ["B"] * 50)
    assert (
        cb.d_separated_many("A -> B -> C", [("A", "C", ["B"] * 50), (["A"], "C", "B")])
        == [True] * 2
    )
