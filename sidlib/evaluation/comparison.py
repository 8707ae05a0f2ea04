"""Running several recipes on a user's recordings or on a protocol, for an `Evaluation`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sidlib.arrays import Arrays
from sidlib.errors import InputError
from sidlib.evaluation.duplicates import duplicate_pairs, sketch
from sidlib.evaluation.evaluation import Evaluation, File, views
from sidlib.evaluation.features import FeatureStore
from sidlib.evaluation.plugins import label
from sidlib.evaluation.protocol import Protocol, Segment
from sidlib.evaluation.run import run_all
from sidlib.evaluation.scores import Scores
from sidlib.evaluation.sources import Links, Listing, PairTrials, part_of_file, voices_protocol
from sidlib.parallel import attempt, parallel_map
from sidlib.recipes import enrolment
from sidlib.recipes.base import Example, Recipe
from sidlib.recipes.decision import judge_for
from sidlib.recipes.embedding import Embedding
from sidlib.recipes.judge import Judge, is_narrow


class Comparison:
    """Recipes, by their labels, that share one store of features."""

    def __init__(self, recipes: Mapping[str, Recipe], jobs: int | None = None) -> None:
        self.recipes, self.jobs, self.store = recipes, jobs, FeatureStore()
        self.judges = {name: judge_for(one) for name, one in recipes.items()}
        self.functions = [one for one in recipes.values() if isinstance(one, Embedding)]

    def on_protocol(self, protocol: Protocol, stored: Mapping[str, Scores]) -> Evaluation:
        """Run the recipes, and set them beside the `stored` scores of this protocol."""
        found = Evaluation(protocol.name, protocol.about, protocol.role, judges=self._judged())
        if self.recipes:
            self._try_functions(next(protocol.segments()))
            found.scores = self._run(protocol)
        ranked = sorted(stored, key=lambda name: -views(stored[name])[0].accuracy().value)
        for name in ranked:
            shown = f"{name} (stored)" if name in found.scores else name
            found.scores[shown] = stored[name]
            found.stored.append(shown)
        return found

    def on_listing(self, listing: Listing, *, folds: int, repeats: int, seed: int) -> Evaluation:
        """Run the recipes on the files of a listing that can be read, and name the others."""
        needy = [name for name, recipe in self.recipes.items() if recipe.min_voices > 1]
        if listing.pairs and needy:
            raise InputError(
                f"{needy[0]} needs two voices to train, so it cannot score pairs of files"
            )
        found = Evaluation(listing.title, judges=self._judged())
        segments, sketches, found.errors = self._readable(listing)
        try:
            if not segments:
                raise InputError("there is no recording that can be read")
            duplicates = list(duplicate_pairs(sketches)) if sketches else []
            if listing.pairs:
                pairs = PairTrials(listing, segments, duplicates)
                found.kind = "unlabelled" if listing.unlabelled else "pairs"
                protocol, found.notes = pairs.protocol, pairs.notes
                found.scores = {k: pairs.in_order(one) for k, one in self._run(protocol).items()}
            else:
                protocol, notes = voices_protocol(
                    listing, segments, duplicates, folds=folds, repeats=repeats, seed=seed
                )
                found.notes = [*_copies(segments, duplicates), *notes, *self._refusals(segments)]
                found.scores = self._run(protocol)
        except InputError as error:  # the bad files may be why nothing was left to score
            raise InputError("\n".join([*found.errors, str(error)])) from None
        found.about, found.files = protocol.about, self._files(segments)
        if untested := ", ".join(found.untested()):
            found.notes.append(f"never tested, for want of a separate group to test: {untested}")
        return found

    def _judged(self) -> dict[str, str]:
        others = (name for name, recipe in self.recipes.items() if recipe is not self.judges[name])
        return {name: label(self.judges[name]) for name in others}

    def _run(self, protocol: Protocol) -> dict[str, Scores]:
        """`run_all`, giving each recipe the folds that enrol as many voices as it needs."""
        found: dict[str, Scores] = {}
        for least in sorted({one.min_voices for one in self.recipes.values()}):
            recipes = {name: one for name, one in self.recipes.items() if one.min_voices == least}
            folds = [fold for fold in protocol.folds if len(fold.voices) >= least]
            own = replace(protocol, folds=folds) if 0 < len(folds) < len(protocol.folds) else None
            try:
                found |= run_all(
                    own or protocol,
                    recipes,
                    allow_learned=True,
                    features=self.store,
                    jobs=self.jobs,
                )
            except InputError:
                self._check_functions()
                raise
        digests = {protocol.name: protocol.digest}
        return {name: replace(found[name], digests=digests) for name in self.recipes}

    def _try_functions(self, segment: Segment) -> None:
        """Let a function that always fails do so before the long work."""
        self.store.add([(one, [segment]) for one in self.functions], jobs=1)
        self._check_functions()

    def _check_functions(self) -> None:
        """A function's mistake is no fault of the file: it is said once, and ends the work."""
        names = tuple(f"{one}: " for one in self.functions)
        for sound, error in self.store.errors.items():
            if str(error).startswith(names):
                recording = sound.recordings[0]
                raise InputError(f"{error}, on {recording.path}{part_of_file(recording)}")

    def _readable(self, listing: Listing) -> tuple[list[Segment], list[Arrays], list[str]]:
        """The segments that can be analysed, their sketches if needed, and the others' errors."""
        segments, errors = listing.segments, self.store.errors
        if segments:
            self._try_functions(segments[0])
        recipes = [*self.recipes.values(), *self.judges.values()]
        self.store.add([(one, segments) for one in recipes], jobs=self.jobs)
        self._check_functions()
        compared = [one for one in segments if one.sound not in errors and not listing.unlabelled]
        recordings, sketches = [one.recordings[0] for one in compared], []
        made = parallel_map(partial(attempt, sketch), recordings, jobs=self.jobs, title="Sketching")
        for segment, result in zip(compared, made, strict=True):
            if isinstance(result, InputError):
                errors[segment.sound] = result
            else:
                sketches.append(result)
        good = [one for one in segments if one.sound not in errors]
        partly = {one.recordings[0].path for one in good}
        lines = [
            f"{errors[one.sound]}{part_of_file(bad) if bad.path in partly else ''}"
            for one in segments
            for bad in one.recordings
            if one.sound in errors
        ]
        return good, sketches, list(dict.fromkeys(lines))

    def _named_judges(self) -> dict[str, Judge]:
        judges = {label(one): one for one in self.judges.values()}
        return {name: one for name, one in judges.items() if isinstance(one, Judge)}

    def _files(self, segments: Sequence[Segment]) -> list[File]:
        judges = self._named_judges()
        features = {name: self.store.get(judge, segments) for name, judge in judges.items()}
        return [
            File(
                one.id,
                one.label,
                any(is_narrow(features[name][i]) for name in judges),
                [name for name, judge in judges.items() if not judge.can_judge(features[name][i])],
            )
            for i, one in enumerate(segments)
        ]

    def _refusals(self, segments: Sequence[Segment]) -> Iterator[str]:
        """What would stop `train` on these recordings, though they can be evaluated."""
        segments = [one for one in segments if one.recordings[0].split != "test"]
        index = {name: n for n, name in enumerate(sorted({one.label for one in segments}))}
        for line in enrolment.bad_names([], list(index)):
            yield f"train would refuse this: {line}"
        for name, judge in self._named_judges().items():
            both = zip(self.store.get(judge, segments), segments, strict=True)
            examples = [Example(features, index[one.label], "") for features, one in both]
            for line in enrolment.too_little_voice(examples, list(index)):
                yield f"train would refuse this with {name}: {line}"


def _copies(segments: Sequence[Segment], duplicates: Links) -> Iterator[str]:
    for one, other in ((segments[i], segments[j]) for i, j in duplicates):
        clash = "" if one.label == other.label else ", yet their labels differ"
        yield f"{one.id} and {other.id} sound like one recording{clash}; no split divides them"
