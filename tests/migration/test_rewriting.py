"""What is rewritten, what is left alone, and what is listed."""

import inspect
import pkgutil
import subprocess
import sys
from collections import defaultdict
from importlib import import_module
from textwrap import dedent

import pytest

import causalbridge as cb
from causalbridge.migration.rewriting.installed import offers
from causalbridge.migration.rewriting.rulebook import Rulebook, plugins_rules

NETWORK = "from pgmpy.models import DiscreteBayesianNetwork as Net\n"


@pytest.fixture
def migrate(tmp_path):
    def run(code, **options):
        file = tmp_path / "analysis.py"
        file.write_text(dedent(code))
        result = cb.migrate(file, **options)
        assert result.skipped == []
        file.write_bytes(result.files[0].new)
        assert cb.migrate(file, **options).diff == ""
        notices = defaultdict(str)
        for notice in result.notices:
            notices[notice.line] += notice.message
        return file.read_text(), notices

    return run


# Lines that start with - are the old code's and lines with + the new code's.
EDITS = {
    "aliases": """
        -from pgmpy.models import BayesianModel as BN, MarkovModel
        +from pgmpy.models import DiscreteBayesianNetwork as BN, DiscreteMarkovNetwork
         import pgmpy.models as m, pgmpy
        -a, b = BN(), MarkovModel()
        +a, b = BN(), DiscreteMarkovNetwork()
        -c = m.BayesianModel, pgmpy.models.BayesianNetwork
        +c = m.DiscreteBayesianNetwork, pgmpy.models.DiscreteBayesianNetwork
    """,
    "from the defining module": """
        -from pgmpy.models.BayesianModel import BayesianModel  # the old way
        +from pgmpy.models import DiscreteBayesianNetwork  # the old way
        -print(BayesianModel, "BayesianModel", dict(BayesianModel=1).BayesianModel)
        +print(DiscreteBayesianNetwork, "BayesianModel", dict(BayesianModel=1).BayesianModel)
    """,
    "two old names for one": """
        -from pgmpy.models import BayesianModel, BayesianNetwork
        +from pgmpy.models import DiscreteBayesianNetwork
        -BayesianModel(), BayesianNetwork()
        +DiscreteBayesianNetwork(), DiscreteBayesianNetwork()
    """,
    "the new name is taken": """
        -from pgmpy.estimators import BicScore
        +from pgmpy.structure_score import BIC as BicScore
         BIC = BicScore(data).score(model)
    """,
    "a needed name is taken": """
         from pgmpy.models import DiscreteBayesianNetwork as Net
        +from pgmpy.parameter_estimator import DiscreteMLE as pgmpy_DiscreteMLE
         def DiscreteMLE(): ...
        -Net().fit(data, n_jobs=2)
        +Net().fit(data, estimator=pgmpy_DiscreteMLE(n_jobs=2))
    """,
    "an optional parameter": """
         from pgmpy.models import DiscreteBayesianNetwork as Net
        +from pgmpy.parameter_estimator import DiscreteMLE
         def train(one: Net | None, other: Optional[Net], mixed: Net | Forest):
        -    one.fit(data, n_jobs=2)
        +    one.fit(data, estimator=DiscreteMLE(n_jobs=2))
        -    other.fit(data, n_jobs=2)
        +    other.fit(data, estimator=DiscreteMLE(n_jobs=2))
             mixed.fit(data, n_jobs=2)
    """,
    "shadowing": """
        -from pgmpy.models import BayesianModel
        +from pgmpy.models import DiscreteBayesianNetwork as BayesianModel
         def mine(BayesianModel):
             return BayesianModel().fit(data, n_jobs=2)
    """,
    "exported or quoted": """
        -from pgmpy.models import BayesianModel, MarkovModel
        +from pgmpy.models import DiscreteBayesianNetwork as BayesianModel, DiscreteMarkovNetwork as MarkovModel
         __all__ = ["BayesianModel"]
         def f(model: "MarkovModel"): ...
    """,  # noqa: E501
    "a fallback for other versions": """
         try:
        -    from pgmpy.models import BayesianNetwork
        +    from pgmpy.models import DiscreteBayesianNetwork as BayesianNetwork
         except ImportError:
             from pgmpy.models import BayesianModel as BayesianNetwork
         BayesianNetwork()
    """,
    "a name used again": """
         from pgmpy.readwrite import BIFWriter
         from mine import Writer
         out = BIFWriter(model)
        -out.write_bif("a")
        +out.write("a")
         out = Writer(model)
         out.write_bif("b")
    """,
    "functions, fields and annotations": """
         from pgmpy.readwrite import BIFWriter
         def make():
             return BIFWriter(model)
         class Store:
             def __init__(self):
                 self.out = make()
             def save(self, other: BIFWriter):
        -        self.out.write_bif("a"), other.write_bif(filename="b")
        +        self.out.write("a"), other.write(filename="b")
    """,
    "an import inside a function": """
         def learn(data):
        -    from pgmpy.estimators import PC; import os
        +    from pgmpy.causal_discovery import PC; import os
        -    return f"{PC(data).estimate('stable', return_type='pdag')}"
        +    return f"{PC(variant='stable', return_type='pdag').fit(data).causal_graph_}"
    """,
    "comments and layout": """
         from pgmpy.models import (
        -    BayesianModel,  # the network
        +    DiscreteBayesianNetwork,  # the network
             NaiveBayes,
         )
        -from pgmpy.estimators import HillClimbSearch
        +from pgmpy.causal_discovery import HillClimbSearch, ExpertKnowledge

         # Search.
        -search = HillClimbSearch(data)  # slow
        -best = search.estimate(
        +# slow
        +best = HillClimbSearch(
        -    scoring_method = 'k2score',  # as in the paper
        +    scoring_method = 'k2',  # as in the paper
        -    black_list=banned,
        +    expert_knowledge=ExpertKnowledge(forbidden_edges=banned),
        -    max_iter=5  # enough
        -)
        +    max_iter=5,  # enough
        +    return_type='dag'
        +).fit(data).causal_graph_
    """,
    "names that eval may use": """
        -from pgmpy.models import MarkovModel
        +from pgmpy.models import DiscreteMarkovNetwork as MarkovModel
         eval(kind)()
    """,
    "a module that an import also loaded": """
         import pgmpy
        -from pgmpy.estimators import K2Score
        +import pgmpy.estimators
        +from pgmpy.structure_score import K2
        -K2Score(data).score(pgmpy.estimators.TreeSearch(data).estimate())
        +K2(data).score(pgmpy.estimators.TreeSearch(data).estimate())
    """,
    "text constructors": """
         from pgmpy.base import DAG
        -DAG(dagitty_str="dag{a->b}"), DAG(lavaan_str=text)
        +DAG.from_dagitty("dag{a->b}"), DAG.from_lavaan(text)
    """,
    "a metric that became a class": """
         from pgmpy.metrics import SHD
        -SHD(truth, found), SHD()
        +SHD().evaluate(truth, found), SHD()
    """,
    "code for the present release": """
         from pgmpy.models import DiscreteBayesianNetwork
         from pgmpy.parameter_estimator import DiscreteMLE
        -from pgmpy.estimators import PC
        +from pgmpy.causal_discovery import PC
         DiscreteBayesianNetwork().fit(data, DiscreteMLE())
        -PC(data).estimate()
        +PC().fit(data).causal_graph_
    """,
}


def sides(edit):
    lines = dedent(edit).strip("\n").splitlines()
    return ["".join(line[1:] + "\n" for line in lines if line[:1] != other) for other in "+-"]


@pytest.mark.parametrize("name", EDITS)
def test_edits(name, migrate):
    old, new = sides(EDITS[name])
    assert migrate(old, to="next")[0] == new


@pytest.mark.skipif(sys.version_info < (3, 15), reason="the syntax is Python 3.15's")
def test_lazy_imports_stay_lazy_and_unpacking_has_its_own_scope(migrate):
    old, new = sides("""
        -lazy from pgmpy.models import BayesianModel
        +lazy from pgmpy.models import DiscreteBayesianNetwork
        -lazy from dowhy import CausalModel, gcm
        +lazy from causalbridge_dowhy import CausalModel
        +lazy from dowhy import gcm
         lazy import pgmpy.models as models
        +lazy from pgmpy.parameter_estimator import DiscreteMLE
        -model, other = BayesianModel(), models.MarkovModel()
        +model, other = DiscreteBayesianNetwork(), models.DiscreteMarkovNetwork()
        -net = BayesianModel()
        +net = DiscreteBayesianNetwork()
         scores = {**net.fit(data, n_jobs=2) for net in forests}
        -net.fit(data, n_jobs=2)
        +net.fit(data, estimator=DiscreteMLE(n_jobs=2))
    """)
    assert migrate(old, to="bridge")[0] == new


@pytest.mark.skipif(sys.version_info < (3, 14), reason="the syntax is Python 3.14's")
def test_valid_code_that_libcst_refuses_costs_no_other_file(tmp_path):
    old = "from pgmpy.models import BayesianModel\n"
    (tmp_path / "joined.py").write_text(old + 't"a" t"b"')
    (tmp_path / "single.py").write_text(old + 't"{BayesianModel()}"')
    migration = cb.migrate(tmp_path)
    assert migration.changed[-1].new.endswith(b't"{DiscreteBayesianNetwork()}"')
    assert len(migration.changed) + len(migration.skipped) == 2


def test_a_name_is_kept_for_a_file_that_does_not_parse(tmp_path):
    (tmp_path / "models.py").write_text("from pgmpy.models import BayesianModel\n")
    (tmp_path / "main.py").write_text("from models import BayesianModel\nsyntax of next year")
    (changed,) = cb.migrate(tmp_path).changed
    assert changed.new.endswith(b"as BayesianModel\n")


def test_to_bridge(migrate):
    old, new = sides("""
         import dowhy
        -from dowhy import identify_effect, gcm
        +from causalbridge_dowhy import identify_effect, CausalModel
        +from dowhy import gcm
        -from causallearn.search.ConstraintBased.PC import pc as run
        +from causalbridge_causallearn import pc as run, DirectLiNGAM
         from causallearn.search.FCMBased import lingam
        -from pgmpy.inference import CausalInference
        +from causalbridge_pgmpy import CausalInference
        -from pgmpy.estimators import PC
        +from causalbridge_pgmpy.estimators import PC
        -dowhy.CausalModel(data), lingam.DirectLiNGAM(), lingam.RCD(), run(data), identify_effect
        +CausalModel(data), DirectLiNGAM(), lingam.RCD(), run(data), identify_effect
         CausalInference(model).get_all_backdoor_adjustment_sets("x", "y")
         PC(data).build_skeleton()
    """)
    code, notices = migrate(old, to="bridge")
    assert (code, list(notices)) == (new, [9])


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("def f(g): g.add_node('u', latent=True)", "If this object is pgmpy's"),
        ("m = Net() if a else load(); m.fit(d, prior_type='K2')", "If this object is pgmpy's"),
        ("Net().add_nodes_from('uv', latent=[True, False])", "no longer marks"),
        ("Net().latents.add('u')", "is now a copy"),
        ("Net().fit(d, **options)", "told by name"),
        ("Net().fit(d, estimator=chosen)", "cannot be told"),
        ("Net().fit(d, weighted=True)", "no weighted="),
        ("from pgmpy.factors.continuous import *; LinearGaussianCPD('y', [0], 4)", "write std="),
        ("from pgmpy.models import NoisyOrModel; NoisyOrModel()", "NoisyORCPD"),
        ("Net().predict(d, stochastic=True)", "input's columns"),
        ("Net().add_nodes_from('uv', [1, 2])", "its own weight"),
        ("import pgmpy.sampling.HMC", "has no pgmpy.sampling.HMC"),
        ("from pgmpy.estimators import *; from mine import *; K2Score(d)", "If `import *`"),
    ],
)
def test_what_is_unsafe_is_listed_and_left(code, said, migrate):
    new, notices = migrate(NETWORK + code)
    assert new == NETWORK + code
    assert list(notices) == [2]
    assert said in notices[2]


@pytest.mark.parametrize(
    "code",
    [
        "import networkx as nx\nnx.DiGraph().add_node('u', latent=True)",
        "class BayesianModel: ...\nBayesianModel().fit(d, prior_type='K2')",
        "class Mine(Net):\n  def fit(self, d, prior_type): ...\nMine().fit(d, prior_type='K2')",
        "from .pgmpy.models import BayesianModel\nBayesianModel()",
        "Net().add_node('u', latent=False)",
    ],
)
def test_the_users_own_names_are_left_in_silence(code, migrate):
    assert migrate(NETWORK + code) == (NETWORK + code, {})


@pytest.mark.parametrize(
    "between",
    [
        "data = other",
        "data['z'] = 0",
        "data.dropna(inplace=True)",
        "print(search.state_names)",
        "keep(search)",
        "if fresh: search = HillClimbSearch(other)",
    ],
)
def test_a_search_keeps_its_constructor_unless_that_can_move(between, migrate):
    code = f"""
        from pgmpy.estimators import BicScore, HillClimbSearch
        search = HillClimbSearch(data)
        {between}
        search.estimate(BicScore(data))
    """
    new, notices = migrate(code, to="next")
    assert new == dedent(code).replace("BicScore", "BIC")
    assert "This file keeps them" in "".join(notices.values())


@pytest.mark.parametrize(
    "use",
    [
        "[search.estimate(max_indegree=data) for data in (1, 2)]",
        "while more():\n    search.estimate()\n    data['z'] = 0",
        "search.estimate()\ndel search",
        "def later(): search.estimate()",
    ],
)
def test_a_constructor_does_not_move_to_where_its_data_differ(use, migrate):
    new, _ = migrate(
        f"from pgmpy.estimators import HillClimbSearch\nsearch = HillClimbSearch(data)\n{use}",
        to="next",
    )
    assert "search = HillClimbSearch(data)" in new
    assert "causal_discovery" not in new


def test_data_are_never_computed_twice(migrate):
    code = "from pgmpy.estimators import ExhaustiveSearch, K2Score\nExhaustiveSearch(simulate())"
    new, notices = migrate(code)
    assert new.endswith("\nExhaustiveSearch(simulate())")
    assert "no longer K2" in notices[2]


@pytest.mark.parametrize(
    ("opening", "is_old"),
    [
        ("", False),
        ("from pgmpy.estimators import BicScore", True),
        ("from pgmpy.models import BayesianNetwork; BayesianNetwork()", True),
        ("from pgmpy.models import BayesianNetwork", False),  # The import alone still works.
        ("try: from pgmpy.estimators import BicScore\nexcept ImportError: pass", False),
        ("from pgmpy.utils import get_example_model; get_example_model('asia')", False),
    ],
)
def test_old_defaults_are_written_only_into_code_that_fails_today(opening, is_old, migrate):
    new, notices = migrate(f"{opening}\nfrom pgmpy.estimators import PC\nPC(data).estimate()")
    assert ("return_type" in new) == is_old
    assert ("return_type" in "".join(notices.values())) != is_old


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("HillClimbSearch(d).estimate(white_list=w, fixed_edges=f)", "fixed edges"),
        ("HillClimbSearch(d).estimate(start_dag=g, black_list=b)", "start_dag"),
        ("PC(d).estimate('stable', 'g_sq', third)", "third argument"),
        ("MaximumLikelihoodEstimator(dag, d).estimate_cpd('a')", "plain DAG"),
        ("structure_score(model, d)", "default that it meant"),
    ],
)
@pytest.mark.parametrize("to", ["current", "next"])
def test_a_call_whose_rewrite_could_answer_otherwise_is_left(call, said, to, migrate):
    code = f"from pgmpy.estimators import *\nfrom pgmpy.metrics import *\n{call}"
    new, notices = migrate(code, to=to)
    assert (new, said in notices[3]) == (code, True)


@pytest.mark.parametrize(
    ("code", "is_ours"),
    [
        ("def f(out=out.CALL): ...", True),
        ("def f(out): out.CALL", False),
        ("(lambda out: out.CALL)", False),
        ("[out for out in out.CALL]", True),
        ("[out.CALL for out in others]", False),
        ("[0 for out in others for _ in out.CALL]", False),
        ("[out := o for o in others]; out.CALL", False),
        ("class A:\n  out = 1\n  def f(self): out.CALL", True),
        ("class A:\n  out = 1\n  out.CALL", False),
        ("def f():\n  global out\n  out = 1\nout.CALL", False),
        ("def f():\n  out = 1\nout.CALL", True),
        ("def f():\n  def g(): nonlocal w; w = 1\n  w = out\n  w.CALL", False),
        ("for _ in range(2):\n  out.CALL\n  _, *out = others", False),
        ("with other as out: out.CALL", False),
        ("try: ...\nexcept E as out: out.CALL", False),
        ("match x:\n  case [*out]: out.CALL", False),
    ],
)
def test_names_have_pythons_scopes(code, is_ours, migrate):
    opening = "from pgmpy.readwrite import BIFWriter\nout = BIFWriter(model)\n"
    new, _ = migrate(opening + code.replace("CALL", "write_bif('a')"))
    assert ("write('a')" in new) == is_ours


def test_a_drop_in_lacks_nothing_that_it_replaces():
    for old, new in Rulebook(plugins_rules(), "bridge").dropins.items():
        module, _, name = old.rpartition(".")
        theirs, ours = getattr(import_module(module), name), pkgutil.resolve_name(new)
        assert {n for n in dir(theirs) if n[0] != "_"} <= {*dir(ours)}
        wanted = [*inspect.signature(theirs).parameters]
        assert [*inspect.signature(ours).parameters][: len(wanted)] == wanted, new


def test_names_are_followed_through_a_package(tmp_path):
    files = {
        "shop/__init__.py": "from .nets import build\n",
        "shop/nets.py": "from pgmpy.models import BayesianModel, MarkovModel\n"
        "def build():\n    return BayesianModel()\n",
        "shop/rings.py": "from .nets import MarkovModel\n",
        "run.py": "from shop import build\nbuild().fit(data, prior_type='K2', estimator=None)\n",
        "use.py": "from shop import build\nbuild().fit(data, state_names=names)\n",
    }
    (tmp_path / "shop").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = cb.migrate(tmp_path, write=True)
    assert [file.path.name for file in result.changed] == ["use.py", "nets.py"]
    assert "DiscreteMarkovNetwork as MarkovModel\n" in (tmp_path / "shop/nets.py").read_text()
    assert "estimator=DiscreteMLE(state_names=names)" in (tmp_path / "use.py").read_text()
    assert [(notice.file.name, notice.line) for notice in result.notices] == [("run.py", 2)]


def test_every_rule_holds_for_the_installed_libraries():
    book = Rulebook(plugins_rules(), "bridge")
    successors = [new for each in book.successions for new in each.moved.values()]
    features = [*book.moved.values(), *book.dropins, *successors]
    features += [rule.needs for rule in book.calls if rule.needs]
    assert [feature for feature in features if not offers(feature)] == []


@pytest.mark.parametrize("installed", [True, False])
def test_it_rewrites_to_what_is_installed_and_runs_nothing(installed, tmp_path):
    """Under an old pgmpy that cannot even be imported, and under none."""
    package = tmp_path / "site" / "pgmpy"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("raise SystemExit('imported')")
    (package / "models.py").write_text("class BayesianModel: ...")
    script = tmp_path / "old.py"
    script.write_text("from pgmpy.models import BayesianModel\nBayesianModel().fit(d, n_jobs=1)")
    hide = (
        f"sys.path.insert(0, {str(package.parent)!r})" if installed else "sys.modules['pgmpy']=None"
    )
    code = f"import sys, causalbridge as cb; {hide}; print(cb.migrate({str(script)!r}))"
    code += "; assert not {'dowhy', 'causallearn', 'pandas', 'numba'} & {*sys.modules}"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "Nothing to rewrite" in done.stdout
    assert ("pgmpy is not installed" in done.stdout) != installed
