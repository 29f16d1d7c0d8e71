"""Name parents and spouses by their surname: Emma Woodhouse's father is Mr. Woodhouse."""

from collections import defaultdict

from emo_helpers.annotator.characters import nouns
from emo_helpers.annotator.characters.entities import Entity
from emo_helpers.annotator.characters.tracing import Tracer

_PARENTS = {"mere": "mrs", "mother": "mrs", "pere": "mr", "father": "mr"}
_SPOUSES = {"femme": "mrs", "epouse": "mrs", "wife": "mrs", "mari": "mr", "husband": "mr"}


def merge(tracer: Tracer) -> None:
    """Merge each nameless mother, father, wife or husband with the "Mme" or "M." of that family, if there is one."""
    names: dict[Entity, list[nouns.Name]] = defaultdict(list)
    titled: dict[tuple[str, str], Entity] = {}
    for words, (entity, *others) in tracer.named.items():
        name = nouns.name(words, tracer.lang)
        if not others and (name.title or len(name.words) > 1):
            names[entity].append(name)
            if len(name.words) == 1:
                titled[name.words[0], name.status] = entity
    for entity in dict.fromkeys(filter(None, tracer.who)) if titled else ():
        if entity.into or entity.named or not entity.owners:
            continue
        owner = max(entity.owners, key=entity.owners.__getitem__).root
        # Mr. Bennet is not his own father, nor Mrs. Bennet's.
        ties = _SPOUSES if any(name.status in ("mr", "mrs") for name in names[owner]) else _PARENTS | _SPOUSES
        keys = ((name.words[-1], ties[head]) for head in sorted(entity.heads & ties.keys()) for name in names[owner])
        if relative := next((titled[key] for key in keys if titled.get(key, owner) is not owner), None):
            tracer.merge(relative, entity)
