"""The systems that are compared. Those called "signed" take the means that the paper prints."""

from sidlib.recipes.base import Recipe
from sidlib.recipes.noyum import DwtGmm, DwtSvm, MfccGmm, MfccSvm, OtherFamilySvm, RawSvm

RECIPES: dict[str, Recipe] = {"dwt-svm": DwtSvm(), "mfcc-svm": MfccSvm()}
SYSTEMS = RECIPES | {
    "dwt-gmm": DwtGmm(),
    "signed dwt-svm": DwtSvm(signed=True),
    "signed dwt-gmm": DwtGmm(signed=True),
    "signed dwt-svm, other families": OtherFamilySvm(signed=True),
    "signed dwt-svm, unseparated": DwtSvm(signed=True, separated=False),
    "mfcc-svm, unseparated": MfccSvm(separated=False),
    "mfcc-svm, means alone": MfccSvm(deviations=False),
    "mfcc-svm, polynomial": MfccSvm(kernel="poly"),
    "mfcc-svm, RBF": MfccSvm(kernel="rbf"),
    "mfcc-gmm": MfccGmm(),
    "raw samples": RawSvm(),
}
