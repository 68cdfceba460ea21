"""What augmenters need of anything large that they refer to: a digest, a cheap pickle, saving and loading."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from .cache.store import Store
from .errors import TextAugError, unknown

Spec = dict[str, Any]


class Resource(ABC):
    """Vectors, a tagger, a word net or a model. An instance holds references only, never the content."""

    _types: ClassVar[dict[str, type["Resource"]]] = {}

    digest: str  # names the content, and is the same in every process
    _call: str  # the Python that loads it

    def __init_subclass__(cls) -> None:
        Resource._types[cls.__name__] = cls

    def save(self, folder: str | Path) -> Spec:
        """Write into `folder` what another machine cannot get by name, and return JSON for `restore`.

        Args:
            folder: Where to write.

        Example:
            >>> ta.Tagger.default("en").save("saved")  # a default is only named
            {'type': 'LexiconTagger', 'default': 'en'}
        """
        return {"type": type(self).__name__, **self._save(Path(folder))}

    @staticmethod
    def restore(spec: Spec, folder: str | Path) -> "Resource":
        """The resource that `save` described.

        Args:
            spec: What `save` returned.
            folder: Where `save` wrote.

        Example:
            >>> ta.Tagger.restore({"type": "LexiconTagger", "default": "en"}, "saved")
            Tagger.default('en')
        """
        settings = dict(spec)
        name = str(settings.pop("type", None))
        if name not in Resource._types:
            raise unknown("resource", name, Resource._types)
        match list(settings.items()):
            case [(how, str(value))]:
                resource = Resource._types[name]._restore(how, value, Path(folder))
                if resource is not None:
                    return resource
        raise TextAugError(
            f"Unknown settings for {name}: {settings}. Save them again, or upgrade hf-textaug."
        )

    @abstractmethod
    def _save(self, folder: Path) -> dict[str, str]:
        """One entry: how the resource is found again, and under which name."""

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> "Resource | None":
        return None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resource) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return self._call


class Stored(Resource):
    """A resource that is converted once into the cache. A default is saved by name, any other in full."""

    kind: ClassVar[str]
    _store: Store
    _default: str | None  # the name by which a default is saved, such as its language

    @classmethod
    def _from_store(cls, store: Store, call: str | None = None, default: str | None = None) -> Self:
        self = cls.__new__(cls)
        self._store, self.digest, self._default = store, store.digest, default
        self._call = call or f"{cls._loader()}({store.folder!r})"
        return self

    @classmethod
    def _loader(cls) -> str:
        return f"{cls.__name__}.load"

    @classmethod
    def _from_files(cls, folder: Path, name: str = ".") -> Self:
        return cls._from_store(Store.imported(cls.kind, folder, name, cls._is_valid))

    @classmethod
    def default(cls, lang: str) -> Resource:
        """The resource that needs no set-up, where this kind has one."""
        raise TextAugError(f"{cls.__name__} has no default.")

    @staticmethod
    @abstractmethod
    def _is_valid(data: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
        """Whether saved content has the shape that this class relies on."""

    def _save(self, folder: Path) -> dict[str, str]:
        if self._default:
            return {"default": self._default}
        return {"files": self._store.export(folder, self.kind)}

    @classmethod
    def _restore(cls, how: str, name: str, folder: Path) -> Resource | None:
        if how == "default":
            return cls.default(name)
        return cls._from_files(folder, name) if how == "files" else None
