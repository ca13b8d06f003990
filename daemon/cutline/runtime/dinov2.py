"""DINOv2, whose patch features tell the parts of an image apart."""

from typing import TYPE_CHECKING

from PIL import Image

from cutline.arrays import Floats
from cutline.runtime.model import Model
from cutline.runtime.preprocessing import patches
from cutline.runtime.transformer import LayerNames, Transformer

if TYPE_CHECKING:
    from cutline.runtime.conversion import Checkpoint, Conversion
    from cutline.runtime.graph import Graph

GRID = 16
"""Patches a side. The model was trained on more, which would be slower."""

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_LAYER = LayerNames(
    attention_norm="norm1",
    query_key_value=tuple(f"attention.attention.{name}" for name in ("query", "key", "value")),
    attention_output="attention.output.dense",
    mlp_norm="norm2",
    attention_gain="layer_scale1.lambda1",
    mlp_gain="layer_scale2.lambda1",
)


class DINOv2(Model):
    NAME, ORIGIN, SOURCE = "dinov2", "huggingface", "facebook/dinov2-small"
    REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
    FILES = """
        1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d 547 config.json
        ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1 88249960 model.safetensors
    """

    @classmethod
    def convert(cls, job: Conversion) -> None:
        job.add_graph("image", _graph, lambda: cls(job.target).patch_features(job.photo))

    def patch_features(self, image: Image.Image) -> Floats:
        graph = self.graph("image")
        return graph.run(patches(image, graph, _MEAN, _STD))[0][0, 1:]


def _graph(graph: Graph, weights: Checkpoint) -> None:
    tower = Transformer(graph, weights, weights.config)
    positions = weights["embeddings.position_embeddings"]
    x = tower.patch_input("embeddings.patch_embeddings.projection", GRID**2)
    x = graph.op("Add", x, tower.resized_positions(positions[0, 1:], GRID))
    x = graph.op("Concat", weights["embeddings.cls_token"] + positions[:, :1], x, axis=1)
    x = tower.encoder(x, "encoder.layer", _LAYER)
    graph.save({"tokens": tower.norm(x, "layernorm")})
