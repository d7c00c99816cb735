"""A dense network's layers, written once for NumPy and for the PyTorch that trains them.

Tokens go through any transformer layers, and are pooled into a trunk. A critic reads each seat's value off
the trunk. A policy scores each move from the trunk, the move's features and the token that it concerns.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Final

from valuebench.nets.arithmetic import Arithmetic
from valuebench.nets.dense.reading import Family, Options, Reading, Shorts
from valuebench.nets.shape import Shape

HEAD_SIZE: Final = 16
Sizes = tuple[int, ...]


def _dense(name: str, inputs: int, outputs: int) -> Iterator[tuple[str, Sizes]]:
    yield f"{name}.weight", (inputs, outputs)
    yield f"{name}.bias", (outputs,)


def _encoder(reading: Reading, family: Family, shape: Shape, outputs: int) -> Iterator[tuple[str, Sizes]]:
    yield f"read.{family.name}.scale", (family.numbers.shape[1],)
    for field in family.ids:
        yield f"read.{family.name}.{field}.table", (reading.vocabularies[field], shape.embedding)
    inputs = family.numbers.shape[1] + len(family.ids) * shape.embedding
    yield from _dense(f"read.{family.name}", inputs, outputs)


def weight_sizes(reading: Reading, shape: Shape, is_policy: bool) -> Iterator[tuple[str, Sizes]]:
    width, trunk = shape.width, shape.trunk
    for family in reading.families:
        yield from _encoder(reading, family, shape, width)
    if shape.layers:
        yield "places.table", (reading.tokens, width)
    for layer in range(shape.layers):
        yield from _dense(f"attention{layer}.in", width, 3 * width)
        yield from _dense(f"attention{layer}.out", width, width)
        yield from _dense(f"layer{layer}.in", width, 4 * width)
        yield from _dense(f"layer{layer}.out", 4 * width, width)
    yield from _dense("trunk", len(reading.pooling) * width, trunk)
    for block in range(shape.blocks):
        yield from _dense(f"block{block}.in", trunk, trunk)
        yield from _dense(f"block{block}.out", trunk, trunk)
    if is_policy:
        yield from _encoder(reading, reading.option, shape, trunk)
        yield from _dense("context", trunk, trunk)
        if reading.pointer is not None:
            yield from _dense("subject", width, trunk)
        yield from _dense("move", trunk, width)
        yield from _dense("logit.out", width, 1)
    else:
        yield from _dense("value.out", trunk, reading.seats)


@dataclass(frozen=True)
class Layers:
    reading: Reading
    shape: Shape
    weights: Mapping[str, Any]
    by: Arithmetic

    def _dense(self, name: str, inputs: Any) -> Any:
        return self.by.linear(inputs, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _residual(self, name: str, inputs: Any) -> Any:
        inner = self.by.relu(self._dense(f"{name}.in", self.by.normalize(inputs)))
        return inputs + self._dense(f"{name}.out", inner)

    def _encode(self, family: Family, rows: Shorts) -> Any:
        name = f"read.{family.name}"
        parts = [self.by.numbers(rows, family.numbers) * self.weights[f"{name}.scale"]]
        for field, columns in family.ids.items():
            ids = self.by.ids(rows, columns).clip(0, self.reading.vocabularies[field] - 1)
            parts.append(self.by.bag(self.weights[f"{name}.{field}.table"], ids))
        return self._dense(name, self.by.join(parts, -1))

    def _attend(self, name: str, tokens: Any) -> Any:
        count, length, width = tokens.shape
        mixed = self._dense(f"{name}.in", self.by.normalize(tokens))
        heads = mixed.reshape(count, length, 3, width // HEAD_SIZE, HEAD_SIZE).swapaxes(1, 3)
        found = self.by.attend(heads[:, :, 0], heads[:, :, 1], heads[:, :, 2])
        return tokens + self._dense(f"{name}.out", found.swapaxes(1, 2).reshape(count, length, width))

    def _body(self, summaries: Shorts) -> tuple[Any, Any]:
        """The tokens, and the trunk."""
        by = self.by
        tokens = by.relu(by.join([self._encode(family, summaries) for family in self.reading.families], 1))
        if self.shape.layers:
            tokens = tokens + self.weights["places.table"]
        for layer in range(self.shape.layers):
            tokens = self._residual(f"layer{layer}", self._attend(f"attention{layer}", tokens))
        pooled = (by.array(self.reading.pooling) @ tokens).reshape(len(summaries), -1)
        trunk = by.relu(self._dense("trunk", pooled))
        for block in range(self.shape.blocks):
            trunk = self._residual(f"block{block}", trunk)
        return tokens, trunk

    def values(self, summaries: Shorts) -> Any:
        """[positions, seats], from the acting seat on, before they are put into units of return."""
        return self._dense("value.out", self._body(summaries)[1])

    def logits(self, summaries: Shorts, options: Options) -> Any:
        tokens, trunk = self._body(summaries)
        by, reading = self.by, self.reading
        moves = self._encode(reading.option, options.features)[:, 0]
        moves = moves + self._dense("context", by.normalize(trunk))[options.owners]
        if reading.pointer is not None:
            subjects = options.features[:, reading.pointer].clip(0, reading.tokens - 1)
            flat = tokens.reshape(-1, self.shape.width)
            moves = moves + self._dense("subject", flat[options.owners * reading.tokens + subjects])
        return self._dense("logit.out", by.relu(self._dense("move", by.normalize(by.relu(moves)))))[:, 0]
