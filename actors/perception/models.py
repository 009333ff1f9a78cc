"""The networks that real objects need: ResNet-18 to find them and DINOv2 to describe them (Apache-2.0)."""

from pathlib import Path

from actors.models import Model, download_from_hub

CROP_SIDE, PHOTO_SIDE = 8, 20
"""In patches: of a crop in which an object may be, and of a photo that it is taught from."""
LAYERS = {CROP_SIDE: 8, PHOTO_SIDE: 12}
"""A crop stops short of DINOv2's last layers, which tell what kind a thing is, and not which one."""

# Each one's repository, revision and SHA-256.
_RESNET = (
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
_DINOV2 = (
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)


def _fetch(folder: Path) -> None:
    from safetensors.numpy import load_file

    from actors.perception.training import conversion

    def weights(repository: str, revision: str, sha256: str) -> conversion.Weights:
        path = folder / Path(repository).name
        download_from_hub(repository, revision, "model.safetensors", path, sha256)
        loaded = load_file(path)
        path.unlink()
        return loaded

    (folder / "resnet.tflite").write_bytes(conversion.resnet(weights(*_RESNET)))
    dinov2 = weights(*_DINOV2)
    for side, layers in LAYERS.items():
        (folder / f"dinov2-{side}.tflite").write_bytes(conversion.dinov2(dinov2, side, layers))


def _check(folder: Path) -> None:
    from ai_edge_litert.interpreter import Interpreter

    for name in ("resnet", *(f"dinov2-{side}" for side in LAYERS)):
        Interpreter(str(folder / f"{name}.tflite"), num_threads=1)


MODELS = {"objects": Model("resnet18-dinov2-small-int8", _DINOV2[2], _fetch, _check)}
DEFAULT: list[str] = []
