from speakertree.adapt.case import Adapted, Case
def from_voices(case: Case, weighted: bool, transcripts: bool) -> Adapted:
    return Adapted(case.enrolment.unadapted.with_mixtures(case.references.fitted.mixtures))
