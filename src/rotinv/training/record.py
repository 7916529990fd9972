"""What a training run reports besides its weights."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class TrainingRecord:
    hardware: str
    precision: str
    steps: int = 0
    epochs: float = 0.0
    images_seen: int = 0
    #: With validation.
    train_seconds: float = 0.0
    #: Without validation.
    seconds_per_epoch: float = 0.0
    warnings: list[str] = field(default_factory=list)
    #: A row for each validation: step, epoch, the loss terms, validation_loss and the model's diagnosis.
    history: list[dict[str, float]] = field(default_factory=list)
    #: A row for each logged step: step, and each loss term's mean since the row before.
    losses: list[dict[str, float]] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """Leaves out `losses`, which the pipeline writes for `dvc plots`."""
        fields = {name: value for name, value in asdict(self).items() if name != "losses"}
        path.write_text(json.dumps(fields, indent=1, allow_nan=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "TrainingRecord":
        return cls(**json.loads(path.read_text(encoding="utf-8")))
