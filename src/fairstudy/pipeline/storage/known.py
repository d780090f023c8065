"""The names that load without being trusted.

A name belongs here only if no arguments and no attributes can make it, while a pipeline decides,
import a module, open a file, or have compiled code write outside its arrays. So these stay out:
text vectorisers, which read files; `RFE` and `SelectFromModel`, which follow a path of attributes;
and `SVC`, nearest neighbours and `GradientBoostingClassifier`, whose arrays are not in `checks`.
"""

from collections.abc import Iterable

from fairstudy import mitigation, trees


def _within(modules: dict[str, str]) -> set[str]:
    return {f"{module}.{name}" for module, names in modules.items() for name in names.split()}


# A class without a public name is stored under a tag. If it moves, only this table changes.
TAGS = {
    "model": "fairstudy.pipeline.model.Model",
    "encoder": "fairstudy.pipeline.encoder.Encoder",
    "threshold": "fairstudy.pipeline.rules.Threshold",
    "selection-rate": "fairstudy.pipeline.rules.SelectionRate",
    "cut-off": "fairstudy.mitigation.cutoffs.CutOff",
    "cut-at-half": "fairstudy.pipeline.migration.CutAtHalf",
    "categorical-nodes": "fairstudy.trees.ensemble.Tree",
    "tree-nodes": "sklearn.tree._tree.Tree",
    "boosting-nodes": "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "boosting-bins": "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "binomial-loss": "sklearn._loss.loss.HalfBinomialLoss",
    "compiled-binomial-loss": "sklearn._loss._loss.CyHalfBinomialLoss",
    "hinge-loss": "sklearn.linear_model._sgd_fast.Hinge",
    "huber-loss": "sklearn.linear_model._sgd_fast.ModifiedHuber",
    "logit-link": "sklearn._loss.link.LogitLink",
    "interval": "sklearn._loss.link.Interval",
    "adam": "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "gradient-descent": "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "calibrated-classifier": "sklearn.calibration._CalibratedClassifier",
    "sigmoid-calibration": "sklearn.calibration._SigmoidCalibration",
    "scorer": "sklearn.metrics._scorer._Scorer",
    "curve-scorer": "sklearn.metrics._scorer._CurveScorer",
    "default-scorer": "sklearn.metrics._scorer._PassthroughScorer",
    "metadata-request": "sklearn.utils._metadata_requests.MetadataRequest",
    "method-request": "sklearn.utils._metadata_requests.MethodMetadataRequest",
}
TAG_OF = {location: tag for tag, location in TAGS.items()}

# These are allocated and given their attributes. No constructor runs.
CLASSES = set(TAGS) | _within(
    {
        "fairstudy.mitigation": " ".join(mitigation.__all__),
        "fairstudy.trees": " ".join(trees.__all__),
        "fairlearn.preprocessing": "CorrelationRemover",
        "sklearn.calibration": "CalibratedClassifierCV",
        "sklearn.compose": "ColumnTransformer",
        "sklearn.decomposition": "PCA TruncatedSVD",
        "sklearn.discriminant_analysis": "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis",
        "sklearn.dummy": "DummyClassifier",
        "sklearn.ensemble": """AdaBoostClassifier BaggingClassifier ExtraTreesClassifier
            HistGradientBoostingClassifier RandomForestClassifier StackingClassifier
            VotingClassifier""",
        "sklearn.feature_selection": "SelectKBest SelectPercentile VarianceThreshold",
        "sklearn.impute": "MissingIndicator SimpleImputer",
        "sklearn.isotonic": "IsotonicRegression",
        "sklearn.linear_model": """LogisticRegression LogisticRegressionCV Perceptron
            RidgeClassifier RidgeClassifierCV SGDClassifier""",
        "sklearn.model_selection": """FixedThresholdClassifier GridSearchCV KFold
            RandomizedSearchCV StratifiedKFold TunedThresholdClassifierCV""",
        "sklearn.naive_bayes": "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB",
        "sklearn.neural_network": "MLPClassifier",
        "sklearn.pipeline": "FeatureUnion Pipeline",
        "sklearn.preprocessing": """Binarizer FunctionTransformer KBinsDiscretizer LabelBinarizer
            LabelEncoder MaxAbsScaler MinMaxScaler Normalizer OneHotEncoder OrdinalEncoder
            PolynomialFeatures PowerTransformer QuantileTransformer RobustScaler StandardScaler""",
        "sklearn.svm": "LinearSVC",
        "sklearn.tree": "DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier",
        "sklearn.utils": "Bunch",
    }
)

# These may be called, to make plain containers and numbers.
CONSTRUCTORS = {"compiled-binomial-loss", "hinge-loss", "huber-loss"} | _within(
    {"builtins": "complex frozenset range set slice", "collections": "OrderedDict defaultdict"}
)

# These may be an attribute's value, such as a dtype or a score function. A class of the first set
# may not, since a step that called it would get an object that has passed no check.
VALUES = _within(
    {
        "builtins": "bool dict float int list",
        "collections": "OrderedDict",
        "numpy": "absolute exp expm1 float32 float64 int32 int64 log log1p sqrt square tanh uint8",
        "sklearn.feature_selection": "chi2 f_classif",
        "sklearn.metrics": """accuracy_score average_precision_score balanced_accuracy_score
            brier_score_loss f1_score log_loss precision_score recall_score roc_auc_score""",
        "sklearn.utils": "check_array",
    }
)

ALL = CLASSES | CONSTRUCTORS | VALUES


def match(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that is `name`, or else a longer or shorter path to it in the same package.

    So `xgboost.XGBClassifier` matches `xgboost.sklearn.XGBClassifier`. It is always the candidate
    that is imported afterwards, and never the file's own path.
    """
    candidates = sorted(candidates)
    if name in candidates:
        return name
    module, _, last = name.rpartition(".")
    for candidate in candidates:
        other_module, _, other_last = candidate.rpartition(".")
        is_nested = module.startswith(f"{other_module}.") or other_module.startswith(f"{module}.")
        if last == other_last and is_nested:
            return candidate
    return None
