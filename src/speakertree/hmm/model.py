"""A trained GMM-HMM system."""

from dataclasses import dataclass

import numpy as np

from speakertree.frontend.speech import CEPSTRA
from speakertree.gmm.mixtures import Mixtures
from speakertree.hmm.tying import UNKNOWN, Tying


@dataclass(frozen=True)
class AcousticModel:
    typical: np.ndarray  # the training speakers' mean and variance, the prior for normalisation
    projection: np.ndarray  # from spliced static features to the Gaussians' space
    tying: Tying
    stay: np.ndarray  # [mixtures] each state's self-loop probability
    mixtures: Mixtures  # for features as they come
    canonical: Mixtures | None = None  # after speaker-adaptive training: for features under a speaker's fMLLR

    @property
    def has_encoder(self) -> bool:
        return self.typical.shape[1] > CEPSTRA

    def speech_only(self, states: np.ndarray) -> np.ndarray:
        """The states, with -1 for those of silence and of unknown words."""
        return np.where(self.tying.mixture_units[states] > UNKNOWN, states, -1)
