from sidlib.recipes.supervectors.singer import SingerSupervectors


class Singer(SingerSupervectors):
    pass
