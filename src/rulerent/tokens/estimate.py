"""A token count without a tokenizer."""

import math

from rulerent.core.weight import Tokens
from rulerent.tokens.families import Rates, checked_family, fitted_rates
from rulerent.tokens.features import Features, features_of, script_of


def estimate_tokens(text: str, family: str = "claude") -> int:
    """The middle of the band."""
    return estimate(text, family).mid


def estimate(text: str, family: str = "claude") -> Tokens:
    features = features_of(text)
    if checked_family(family) == "unknown":
        each = [estimate_from(features, rates) for rates in fitted_rates().values()]
        middle = round(sum(tokens.mid for tokens in each) / len(each))
        found = Tokens(min(tokens.low for tokens in each), middle, max(tokens.high for tokens in each))
    else:
        found = estimate_from(features, fitted_rates()[family])
    return Tokens(*(max(1, end) for end in (found.low, found.mid, found.high))) if text else found


def estimate_from(features: Features, rates: Rates) -> Tokens:
    low = mid = high = 0.0
    for feature, number in features.items():
        tokens = number * rates.tokens[feature]
        least, most = rates.bands[script_of(feature)]
        low, mid, high = low + tokens * least, mid + tokens, high + tokens * most
    # The luck of single words evens out in a file, but not in a rule.
    luck = math.sqrt(mid) / 2
    return Tokens(max(0, math.floor(low - luck)), round(mid), math.ceil(high + luck))
