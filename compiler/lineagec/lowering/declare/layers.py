"""Layers: the declared ones, and those that resources need."""

import re
from collections.abc import Iterable

from lineagec.diagnostics.codes import Code
from lineagec.diagnostics.problems import Nearest
from lineagec.diagnostics.wording import listing
from lineagec.lowering.builder import Builder
from lineagec.model.graph import Layer
from lineagec.model.origin import Origin
from lineagec.model.template import ABSTRACT_TO_CONCRETE, PERSPECTIVE_LAYER, Template
from lineagec.syntax.document import LayerDeclaration, Text

_LAYER_NAME = re.compile(r"[A-Za-z0-9_ -]+")


class Layers:
    def __init__(self, builder: Builder, declared: Iterable[LayerDeclaration]) -> None:
        self._builder = builder
        self._problems = builder.problems
        self._by_name: dict[str, Layer] = {}
        self._by_type: dict[str, Layer] = {}
        self._origins: dict[Layer, Origin] = {}
        for name, type_name, unchecked in sorted(declared, key=lambda each: each.unchecked):
            self.declare(Layer(name.text, type_name.text), name.origin, unchecked=unchecked)

    def add_from_input(self, layer: Layer, origin: Origin) -> None:
        """Manta's repository may have several layers of a type. The first is the default."""
        self.declare(layer, origin, unchecked=layer.type in self._by_type)

    def of_resource(self, name: Text | None, template: Template, origin: Origin) -> Layer:
        if name and (layer := self._named(name, template)):
            if not template.layers or template.optional or layer.type in template.layers:
                return layer
            message = f"a `{template.type}` resource cannot be in the {layer.type} layer `{layer.name}`"
            hint = f"its template allows {listing(template.layers, 'or')}"
            self._problems.add(Code.INVALID_LAYER, name.origin, message, hint=hint)
        return self._of_type(template.default_layer, origin)

    def _named(self, name: Text, template: Template) -> Layer | None:
        if name.text in self._by_name:
            return self._by_name[name.text]
        made_on_demand = (*ABSTRACT_TO_CONCRETE, PERSPECTIVE_LAYER, *template.layers)
        if name.text in made_on_demand and name.text not in self._by_type:
            return self._of_type(name.text, name.origin)
        if not self._builder.recovery.may_be_declared(name.text):
            names = [*self._by_name, *(each for each in made_on_demand if each not in self._by_type)]
            hint = Nearest(name.text, lambda: names, "declare it under `layers`, with its type")
            self._problems.add(Code.INVALID_LAYER, name.origin, f"there is no layer `{name.text}`", hint=hint)
        return None

    def _of_type(self, type_name: str, origin: Origin) -> Layer:
        if type_name not in self._by_type:
            self.declare(Layer(type_name, type_name), origin, Code.INVALID_LAYER)
        return self._by_type.setdefault(type_name, Layer(type_name, type_name))

    def declare(
        self,
        layer: Layer,
        origin: Origin,
        code_if_name_is_taken: Code = Code.CONFLICTING_DECLARATION,
        *,
        unchecked: bool = False,
    ) -> None:
        if layer in self._origins:
            return
        self._origins[layer] = origin
        namesake = self._by_name.setdefault(layer.name, layer)
        same_type = layer if unchecked else self._by_type.setdefault(layer.type, layer)
        if namesake != layer:
            message = f"the layer `{layer.name}` would be both {namesake.type} and {layer.type}"
            self._problems.clash(code_if_name_is_taken, self._origins[namesake], origin, message)
        elif same_type != layer:
            message = f"the layers `{same_type.name}` and `{layer.name}` are both of the type {layer.type}"
            hint = f"if Manta holds both, give one as `{{type: {layer.type}, unchecked: true}}`"
            self._problems.clash(Code.INVALID_LAYER, self._origins[same_type], origin, message, hint=hint)
        elif not _LAYER_NAME.fullmatch(layer.name):
            hint = "Manta allows A to Z, a to z, digits, spaces, `-` and `_`"
            self._problems.add(Code.INVALID_LAYER, origin, f"`{layer.name}` cannot name a layer", hint=hint)
        self._builder.layers.append(layer)
