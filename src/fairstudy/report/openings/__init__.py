"""The page with which a study answers whoever decides. There is one for each dataset."""

from fairstudy.output.opening import Opening
from fairstudy.report.choice import is_made
from fairstudy.report.openings.of_choice import Tested, nothing_chosen
from fairstudy.report.openings.of_effects import what_changes_the_gap
from fairstudy.report.sentences import Narrator


def opening(narrator: Narrator) -> Opening:
    frames = narrator.frames
    if not frames.study.choose:
        return what_changes_the_gap(narrator)
    if is_made(frames("candidates", dataset=narrator.dataset)):
        return Tested(narrator).opening()
    return nothing_chosen(narrator)
