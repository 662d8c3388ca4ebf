"""Tell what a column holds from its name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from stereoview.data.tabular.header import Names
from stereoview.errors import DataError

GENERA = (
    "karenia|brevis|pyrodinium|nitzschia|alexandrium|dinophysis|microcystis|prorocentrum|"
    "trichodesmium|margalefidinium|cochlodinium|gambierdiscus|karlodinium|heterosigma|chattonella|"
    "lingulodinium|akashiwo|aureococcus|aureoumbra|gymnodinium|noctiluca|ceratium|ostreopsis|"
    "phaeocystis|dolichospermum|anabaena|aphanizomenon|planktothrix|mikimotoi"
)
_TAKEN = r"(sampl(e|ed|ing)|collect(ed|ion)|obs|observation|event|acq|activity start|start) ?"
_NOT_TAKEN = r"(?!.*(analy|modif|updat|creat|edit|enter|receiv|report|proof|load|establ|instal))"
_ZONE = r"( (utc|gmt|local|lst|[a-z]{1,2}[sd]t|hh.*|h|z))*"
# Patterns over a column's lower-case words, the surest first.
ROLES = {
    "date": (
        rf"^{_NOT_TAKEN}({_TAKEN})?(date ?time|time ?stamp)",
        rf"^({_TAKEN})?date?$|^yyyy mm dd",
        rf"^{_NOT_TAKEN}.*(\bdate|date\b|\bdat\b)",
        rf"^{_NOT_TAKEN}({_TAKEN})?time\b(?! zone)|^(fecha|data|when|sampled|collected)( on| at)?$",
        r"^(day|datum)$",
    ),
    "year": (r"^(year|yr|yyyy)$",),
    "month": (r"^(month|mon|mo)$",),
    "day": (r"^(day|dy|dd)$",),
    "ordinal": (r"^(doy|day of (the )?year|year ?day|yday|julian day|jday)$",),
    "clock": (
        rf"^({_TAKEN})?(time?|zeit|uhrzeit|hora|heure)( time| of day| collected| sampled)?{_ZONE}$",
        rf"^((utc|gmt|local) time|hour|hr|hh){_ZONE}$",
    ),
    "minute": (r"^(minute|min|mn)$",),
    "zone": (r"time ?zone|^(tz|utc offset|gmt offset)$",),
    "lon": (r"^(lon|long|lng|longitude)$", r"longitud|^lange", r"\b(lon|lng)\b|\blong\b(?! [nt])"),
    "lat": (r"^(lat|latitude)$", r"latitud|^breite", r"\blat\b"),
    "x": (r"^(point )?x$",),
    "y": (r"^(point )?y$",),
    "depth": (
        r"^(?!.*\b(units?|qa|flag)\b)(sampl\w*|collection|activity) ?dep",
        r"^dep(th)?( (in )?(m|ft|feet|cm|met\w+))?$",
        r"^(?!.*(secchi|bottom|total|water|site|station|max|\b(units?|qa|flag)\b)).*depth",
    ),
    "genus": (r"^genus$",),
    "species": (
        r"^((genus )?species|taxon|taxa|organism|scientific ?name|spp?|espece|especie)( name)?$",
        r"^(parameter|analyte|characteristic|variable)( name)?$",
        r"^(species|taxon) (code|id)$|^(hab|algal?|target|phytoplankton) (species|taxon)$",
    ),
    "qualifier": (r"qualifier|^(remark( code)?|sign|operator|censor\w*)$",),
    "site": (
        r"^(site|station|location|beach|place)( ?name)?$",
        r"^(name|description|label)$",
        r"^(site|station|location) ?(id|code|no|number)$|^id$",
    ),
}
VALUES = (
    rf"cell ?count|cells|{GENERA}",
    r"\bcounts?\b|abundance",
    r"^value$",
    r"value|conc|chl|result|\bfrp\b",
    r"^(awnd|wspd)\b|^(wind|current) speed",
)
NOT_VALUES = (
    r"(object|^f|^u|^gu)id$|\b(id|depth?|year|month|day|time|date|zone|station|site|units?|qa"
    r"|qc|flag|code|category|class|qualifier|limit|sd|std|error|attributes|index|unnamed)\b|^$"
    r"|latitud|longitud|\b(lat|lon)\b|^(\w+ )?[xy]$"
)


@lru_cache(4096)
def words(name: str) -> str:
    """`sampleDate`, `SAMPLE_DATE` and `Sample date` all read `sample date`."""
    name = unicodedata.normalize("NFKD", name[:200]).encode("ascii", "ignore").decode()
    return " ".join(re.findall(r"[a-z]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower()))


@lru_cache(1024)
def matches(names: Names, patterns: tuple[str, ...]) -> tuple[int, ...]:
    spelt = [words(name) for name in names]
    found = (i for p in map(re.compile, patterns) for i, name in enumerate(spelt) if p.search(name))
    return tuple(dict.fromkeys(found))


def first(names: Names, *patterns: str) -> int | None:
    return next(iter(matches(names, patterns)), None)


def role(names: Names, name: str) -> int | None:
    return first(names, *ROLES[name])


def named(names: Names, wanted: str) -> int | None:
    """The column that a user means: letter case, punctuation and bracketed units may differ."""

    def squeezed(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    for key in (str.strip, squeezed, lambda name: squeezed(re.split(r"[(\[]", name)[0])):
        found = [i for i, name in enumerate(names) if key(name) == key(wanted) != ""]
        if len(found) == 1 or len({names[i] for i in found}) == 1:
            return found[0]
    return None


def no_column(label: str, wanted: str, names: Iterable[str]) -> DataError:
    return DataError(f"{label} has no column {wanted!r}. Choose from: {listed(names, 60)}.")


def listed(texts: Iterable[str], most: int = 20) -> str:
    texts = [text[:80] for text in texts if text]
    return ", ".join(texts[:most]) + f" and {len(texts) - most:,} more" * (len(texts) > most)
