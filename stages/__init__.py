"""The pipeline's stages. dvc.yaml runs each as `python -m stages.NAME`."""

import sys
from pathlib import Path

# Run the source that DVC hashes, not an installed copy of it.
sys.path.insert(0, str(Path(__file__).parents[1] / "src"))
