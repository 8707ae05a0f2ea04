from sidlib.recipes.supervectors.speaker import SpeakerSupervectors


class Speaker(SpeakerSupervectors):
    pass
