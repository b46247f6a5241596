"""DoWhy's refuters, where they crash or cannot fail. The rest run as they are."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from dowhy.causal_estimator import CausalEstimate
from dowhy.causal_refuter import CausalRefutation
from dowhy.causal_refuters import get_class_object
from dowhy.causal_refuters.add_unobserved_common_cause import (
    AddUnobservedCommonCause,
    _infer_default_kappa_t,
)
from dowhy.causal_refuters.dummy_outcome_refuter import DummyOutcomeRefuter, _has_estimator
from dowhy.causal_refuters.placebo_treatment_refuter import PlaceboTreatmentRefuter
from scipy.special import ndtri
from tqdm.auto import tqdm

import causalbridge as cb
from causalbridge.plugin import Name, require_choice
from causalbridge_dowhy.dropin.arms import Arms
from causalbridge_dowhy.dropin.estimator import is_numeric
from causalbridge_dowhy.dropin.native import NativeEstimator

_STRENGTHS = 10


def make_refuter(name: str, data: pd.DataFrame, estimate: Any, options: dict[str, Any]) -> Any:
    """The refuter, on a copy of the data and on the estimand as this estimate used it."""
    require_choice("refuter", name, _REFUTERS)
    data, estimand = data.reset_index(drop=True).copy(), estimate.target_estimand
    if isinstance(options.get("random_state"), int):
        # Given a number, DoWhy would draw the same rows in every simulation.
        options = options | {"random_state": np.random.RandomState(options["random_state"])}
    if name == "bootstrap_refuter":
        # It crashes when it adds noise to categories, and adds none to other objects.
        categories = data.select_dtypes("category").columns.difference(estimand.treatment_variable)
        data = data.astype(dict.fromkeys(categories, object))
    refuter = _REFUTERS[name] or get_class_object(name)
    return refuter(data, identified_estimand=estimand, estimate=estimate, **options)


class Placebo(PlaceboTreatmentRefuter):
    """Shuffles the treatments, with any instruments, where DoWhy has no placebo or a constant."""

    def refute_estimate(self, show_progress_bar: bool = False) -> Any:
        require_choice("placebo_type", self._placebo_type, ("Random Data", "permute"))
        data, estimand, estimate = self._data, self._target_estimand, self._estimate
        moved = list(estimand.treatment_variable)
        if estimand.identifier_method.startswith("iv"):
            moved += estimand.instrumental_variables
        column = data[moved[0]]
        # DoWhy draws whole numbers from a range, which between two codes invents a third.
        is_drawn = column.dtype.name.startswith(("bool", "category")) or (
            column.dtype.name.startswith("int") and (column.nunique() > 2 or np.ptp(column) == 1)
        )
        if len(moved) == 1 and is_drawn and self._placebo_type != "permute":
            return super().refute_estimate(show_progress_bar)
        random = np.random if self._random_state is None else self._random_state
        # Scores that came with the data are those of the real treatment.
        scores = getattr(estimate.estimator, "propensity_score_column", [])
        data = data.drop(columns=scores, errors="ignore")

        def once() -> float:
            order = random.choice(len(data), size=len(data), replace=False)
            shuffled = data[moved].iloc[order].set_axis(data.index)
            return _estimate_again(estimate, data.assign(**shuffled))

        rounds = tqdm(range(self._num_simulations), "Placebos", disable=not show_progress_bar)
        values = [once() for _ in rounds]
        result = CausalRefutation(
            estimate.value, np.mean(values), "Refute: Use a Placebo Treatment"
        )
        zero = CausalEstimate(None, None, None, 0, None, None, 0, 1)
        result.add_significance_test_results(self.test_significance(zero, np.array(values)))
        result.add_refuter(self)
        return result


class DummyOutcome(DummyOutcomeRefuter):
    """DoWhy fits its outcome models by arm, but finds no arms unless the treatment is a bool."""

    def __init__(self, data: pd.DataFrame, **options: Any) -> None:
        super().__init__(data, **options)
        steps, column = options.get("transformation_list", []), data[self._treatment_name[0]]
        if _has_estimator(steps) and column.dtype != bool:
            if "true_causal_effect" in options and not column.isin([0, 1]).all():
                raise cb.QueryError(
                    "A fitted dummy outcome with a true_causal_effect needs a treatment of 0 and "
                    "1. Leave one of the two out."
                )
            ranks = pd.factorize(column, sort=True)[0]
            self._data = data.assign(**{"upper arm": ranks > ranks.mean()})
            self._treatment_name: list[str] = ["upper arm"]
        # Adding no noise makes a copy of an array that pandas 3 has locked and DoWhy writes to.
        if any(action == "permute" for action, _ in steps):
            unlock = "noise", {"std_dev": 0}
            self._transformation_list = [each for step in steps for each in (unlock, step)] + [
                unlock
            ]


class UnobservedCause(AddUnobservedCommonCause):
    """Each pair of strengths starts from the data as it was. In DoWhy they pile up."""

    def __init__(self, data: pd.DataFrame, **options: Any) -> None:
        super().__init__(data, **options)
        is_binary = all(data[name].nunique() <= 2 for name in self._treatment_name)
        if not is_binary and "confounders_effect_on_treatment" not in options:
            self.effect_on_t: str = "linear"
        # A shifted treatment must fall back into its two arms for an estimator that compares them.
        estimator = self._estimate.estimator
        has_arms = isinstance(estimator, Arms | NativeEstimator) and self._target_estimand.adjusts
        self._keeps_arms = is_binary and (has_arms or not is_numeric(data[self._treatment_name[0]]))

    def refute_estimate(self, show_progress_bar: bool = False) -> Any:
        if self.simulation_method != "direct-simulation":
            # These analyses set the table beside the fitted model, row label by row label.
            if (rows := getattr(self._estimate.estimator, "_fitted", None)) is not None:
                self._data: pd.DataFrame = rows.copy()
            return super().refute_estimate(show_progress_bar)
        x, y = self._treatment_name, self._outcome_name
        on_x = self._strengths(x, self.effect_on_t, self.kappa_t, self.frac_strength_treatment)
        on_y = self._strengths(y, self.effect_on_y, self.kappa_y, self.frac_strength_outcome)

        def once(to_x: float, to_y: float) -> float:
            data = self._data.copy(deep=False)
            cause = np.random.standard_normal(len(data))
            for name in x:
                data[name] = _moved(data[name], self.effect_on_t, to_x, cause, self._keeps_arms)
            # The sign makes the confounder work against a positive effect, as in DoWhy.
            sign = -1 if self.effect_on_y == "linear" else 1
            data[y[0]] = _moved(data[y[0]], self.effect_on_y, sign * to_y, cause, False)
            return _estimate_again(self._estimate, data)

        pairs = [(a, b) for a in np.ravel(on_x) for b in np.ravel(on_y)]
        rounds = tqdm(pairs, "Unobserved causes", disable=not show_progress_bar)
        values = np.array([once(*pair) for pair in rounds])
        values = values.reshape(on_x.shape + on_y.shape)
        span = (values.min(), values.max()) if values.ndim else values.item()
        result = CausalRefutation(
            self._estimate.value, span, "Refute: Add an Unobserved Common Cause"
        )
        result.new_effect_array = values
        result.add_refuter(self)
        if values.ndim and self.plotmethod:
            self._plot(on_x, on_y, values)
        return result

    def _strengths(self, names: list[Name], how: str, asked: Any, fraction: float) -> Any:
        """By default, the range of the covariates' strengths; with none, from none to strong."""
        require_choice("effect of the confounder", how, ("linear", "binary_flip"))
        data, estimand = self._data, self._target_estimand
        for name in names:
            if data[name].nunique() > 2 and (how == "binary_flip" or not is_numeric(data[name])):
                raise cb.QueryError(
                    f"A {how} confounder cannot act on {name!r}: 'binary_flip' needs two values "
                    "in a column, and 'linear' needs numbers. Change the one or the other."
                )
        if asked is not None:
            return np.asarray(asked, dtype=float)
        covariates = estimand.get_adjustment_set()
        data = data[[names[0], *covariates]].dropna()
        column = data[names[0]]
        if how == "binary_flip" or not is_numeric(column):
            column = pd.Series(pd.factorize(column, sort=True)[0], column.index)
        if how == "binary_flip" and covariates:
            data = data.assign(**{str(names[0]): column})
            return np.asarray(_infer_default_kappa_t(data, estimand, names[0], how, fraction))
        least, most = 0.0, 0.1 if how == "binary_flip" else 0.5 * column.std(ddof=0)
        if covariates:
            others = pd.get_dummies(data[covariates], drop_first=True).astype(float)
            slopes = others.corrwith(column.astype(float)) * column.std(ddof=0)
            least, most = slopes.min(), slopes.max()
        strengths = np.linspace(least, most, _STRENGTHS, endpoint=False) if least < most else most
        return np.asarray(fraction * strengths)

    def _plot(self, on_x: Any, on_y: Any, values: Any) -> None:
        import matplotlib.pyplot as plt

        figure, axes = plt.subplots(figsize=(6, 5), layout="constrained")
        across = f"Strength on the {'outcome' if on_y.ndim else 'treatment'}"
        if values.ndim == 2:
            draw = axes.contourf if self.plotmethod == "contour" else axes.pcolormesh
            figure.colorbar(draw(on_y, on_x, values), label="Estimated effect")
        else:
            axes.plot(on_y if on_y.ndim else on_x, values)
            axes.axhline(self._estimate.value, linestyle="--", color="gray")
        upward = "Strength on the treatment" if values.ndim == 2 else "Estimated effect"
        axes.set(title="Effect of an unobserved common cause", xlabel=across, ylabel=upward)
        plt.show()


def _moved(column: pd.Series, how: str, strength: float, cause: Any, keep_arms: bool) -> pd.Series:
    """The column once a standard normal `cause` has acted on it."""
    if how == "linear" and is_numeric(column) and not keep_arms:
        return column.astype(float) + strength * cause
    low, high = sorted(column.dropna().unique())
    if how == "linear":
        rises, falls = strength * cause > 0.5, strength * cause < -0.5
    else:
        rises = falls = cause >= ndtri(1 - strength)
    return column.mask(rises & column.isin([low]), high).mask(falls & column.isin([high]), low)


def _estimate_again(estimate: Any, data: pd.DataFrame) -> float:
    old = estimate.estimator
    new = old.get_new_estimator_object(estimate.target_estimand)
    new.fit(
        data, effect_modifier_names=old._effect_modifier_names, **vars(old).get("_fit_params", {})
    )
    values = {"treatment_value": estimate.treatment_value, "control_value": estimate.control_value}
    return float(new.estimate_effect(data, target_units=old._target_units, **values).value)


_REFUTERS = {
    "placebo_treatment_refuter": Placebo,
    "add_unobserved_common_cause": UnobservedCause,
    "dummy_outcome_refuter": DummyOutcome,
    "random_common_cause": None,
    "data_subset_refuter": None,
    "bootstrap_refuter": None,
    "assess_overlap": None,
}
