"""Where a study keeps its files, relative to the project's root. dvc.yaml names the same paths."""

from dataclasses import dataclass
from pathlib import Path

# Not declared to DVC, which deletes a stage's outputs before it runs.
DOWNLOADS = Path("data/downloads")
CHECKPOINTS = Path("data/checkpoints")


def report_folder(profile: str) -> Path:
    return Path("reports", profile)


@dataclass(frozen=True)
class DatasetPaths:
    profile: str
    dataset: str

    @property
    def _root(self) -> Path:
        return Path("data", self.profile, self.dataset)

    @property
    def plan(self) -> Path:
        return Path("data", self.profile, "plan", f"{self.dataset}.json")

    @property
    def source(self) -> Path:
        return self._root / "source"

    @property
    def prepared(self) -> Path:
        return self._root / "prepared"

    @property
    def models(self) -> Path:
        return self._root / "models"

    @property
    def unlisted_models(self) -> Path:
        return self._root / "unlisted_models"

    def model(self, name: str) -> Path:
        return self.models / name

    def weights(self, name: str, seed: int) -> Path:
        return self.model(name) / f"seed{seed}.safetensors"

    def training_record(self, name: str, seed: int) -> Path:
        return self.model(name) / f"seed{seed}.json"

    def losses(self, name: str) -> Path:
        return self._root / "losses" / f"{name}.csv"

    @property
    def features(self) -> Path:
        return self._root / "features"

    @property
    def results(self) -> Path:
        return report_folder(self.profile) / "results" / self.dataset
