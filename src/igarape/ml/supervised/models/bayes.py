"""Bayes classifiers: naive ones, and the Gaussian with a full covariance."""

import math
from typing import TYPE_CHECKING, Any, ClassVar

from igarape.core.errors import StudyError
from igarape.core.text import Label, text
from igarape.ml.supervised.model import CLASSIFICATION, Params, SupervisedModel, Task
from igarape.ml.supervised.parameters import Fractions, Positives, steps

if TYPE_CHECKING:
    import numpy as np

    from igarape.ml.preprocessing.encoder import Encoder


class MultinomialBayes(SupervisedModel):
    """Naive Bayes for counts, such as those of words. Numbers are left unscaled, and must not be negative."""

    name = "multinomial_nb"
    called = text("multinomial naive Bayes")
    works = text(
        "The model is naive Bayes: it learns how common each word or count is in each class, and picks the class that"
        " suits a row best."
    )
    aliases = ("multinomial_naive_bayes",)
    kinds = CLASSIFICATION
    usual = {"alpha": steps(0.01, 10, 7)}
    remedy: ClassVar[Label] = text(
        "It takes counts: give other numbers the treatment minmax and leave out pca, or use gaussian_nb."
    )

    alpha: Positives = [1.0]
    """What is added to every count; 1 is Laplace smoothing."""

    def encoder(self, given: "Encoder", params: Params) -> "Encoder":
        centred = {name for name, how in given.treatments.items() if how.get("scale") in ("zscore", "mean_norm")}
        unscaled = {name: {**given.treatments[name], "scale": "none"} for name in centred}
        return type(given)(given.treatments | unscaled) if centred else given

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.naive_bayes import MultinomialNB

        return MultinomialNB(**params)

    def word_weights(self, estimator: Any) -> "np.ndarray":
        logs = estimator.feature_log_prob_
        return logs[1:] - logs[:1] if len(logs) == 2 else logs - logs.mean(axis=0)

    def priors(self, estimator: Any) -> "np.ndarray":
        return math.e**estimator.class_log_prior_

    def word_probabilities(self, estimator: Any) -> "np.ndarray":
        return math.e**estimator.feature_log_prob_


class BernoulliBayes(MultinomialBayes):
    """Naive Bayes for presence and absence: a value counts as present when it is above zero."""

    name = "bernoulli_nb"
    called = text("Bernoulli naive Bayes")
    works = text(
        "The model is naive Bayes: it learns how often each word or trait is present in each class, and picks the "
        "class that suits a row best."
    )
    aliases = ("bernoulli_naive_bayes",)
    remedy = ""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.naive_bayes import BernoulliNB

        return BernoulliNB(**params)


class NormalBayes(SupervisedModel):
    def encoder(self, given: "Encoder", params: Params) -> "Encoder":
        """A mark of blanks may never vary within a class, and would then outweigh all else."""
        plain = {name: how | {"marks_blanks": False} for name, how in given.treatments.items() if "marks_blanks" in how}
        return type(given)(given.treatments | plain) if plain else given


class GaussianBayes(NormalBayes):
    """Naive Bayes for measurements: one normal curve per feature and class."""

    name = "gaussian_nb"
    called = text("Gaussian naive Bayes")
    works = text(
        "The model is naive Bayes: it learns each column's usual values in each class, and picks the class that suits"
        " a row best."
    )
    aliases = ("gaussian_naive_bayes",)
    kinds = CLASSIFICATION
    takes_sparse = False
    usual = {"var_smoothing": steps(1e-9, 0.1, 9)}

    var_smoothing: Positives = [1e-9]
    """The share of the largest variance that is added to every variance."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB(**params)

    def priors(self, estimator: Any) -> "np.ndarray":
        return estimator.class_prior_


class NaiveBayes(SupervisedModel):
    """Naive Bayes of the sort that suits the features: multinomial where there is text, else Gaussian."""

    name = "naive_bayes"
    kinds = CLASSIFICATION

    def members(self, task: Task) -> list[SupervisedModel]:
        return [MultinomialBayes() if task.texts else GaussianBayes()]


class FullBayes(NormalBayes):
    """The Bayes classifier with one multivariate normal per class, also called quadratic discriminant analysis."""

    name = "bayes"
    called = text("Bayes classifier")
    works = text(
        "The model is a Bayes classifier: it learns how the columns vary together in each class, and picks the class "
        "that suits a row best."
    )
    aliases = ("qda",)
    kinds = CLASSIFICATION
    takes_sparse = False
    usual = {"shrinkage": [0.0001, 0.001, 0.01, 0.1, 0.3, 0.6]}

    shrinkage: Fractions = [0.0001]
    """How far each covariance is drawn towards a sphere. Above 0, features that repeat one another do no harm."""

    def build(self, params: Params, task: Task) -> Any:
        from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

        if min(task.class_sizes) < 2:
            raise StudyError(text("a covariance needs two rows of every class. Drop or merge the class that has one."))
        return QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=params["shrinkage"], tol=1e-12)

    def priors(self, estimator: Any) -> "np.ndarray":
        return estimator.priors_
